/** The browser reads the blob after the click has returned. */
const KEEP_BLOB_MS = 60_000;

/** What is left of a tensor's or a tag's name in a file's name. */
export function fileNameOf(subject: string): string {
  return subject.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(-120);
}

export function saveFile(blob: Blob, name: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_BLOB_MS);
}
