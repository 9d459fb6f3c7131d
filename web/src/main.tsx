import { createRoot } from "react-dom/client";
import "./ui/base.css";
import { startSync } from "./state/server";
import { App } from "./ui/App";

startSync();

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
