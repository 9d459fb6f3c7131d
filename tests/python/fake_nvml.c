// Two GPUs, as NVIDIA's management library reports them. The second reports no utilization.
typedef unsigned long long Bytes;
enum { kSuccess = 0, kNotSupported = 3 };
static int devices[2];

int nvmlInit_v2(void) { return kSuccess; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 2;
  return kSuccess;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, int** device) {
  *device = &devices[index];
  return kSuccess;
}

int nvmlDeviceGetUtilizationRates(const int* device, unsigned* gpu_and_memory) {
  if (device != &devices[0]) return kNotSupported;
  gpu_and_memory[0] = 87;
  gpu_and_memory[1] = 40;
  return kSuccess;
}

int nvmlDeviceGetMemoryInfo(const int* device, Bytes* total_free_used) {
  total_free_used[0] = 80000000000;
  total_free_used[2] = device == &devices[0] ? 20000000000 : 0;
  total_free_used[1] = total_free_used[0] - total_free_used[2];
  return kSuccess;
}

int nvmlDeviceGetPowerUsage(const int* device, unsigned* milliwatts) {
  *milliwatts = device == &devices[0] ? 250500 : 60000;
  return kSuccess;
}
