/* Wine 8's heap is so slow that wasmtime's compiler spends most of its time there. This gives one
 * library a heap that keeps each freed block on a list for its size, a power of two. */
#include <windows.h>

#define KEPT_UP_TO 16 /* larger blocks go back to Wine */
static SLIST_HEADER spare[KEPT_UP_TO + 1];

static SIZE_T *size_of(void *block) { return (SIZE_T *)block - 1; }
static int power(SIZE_T size) { return 64 - __builtin_clzll(size + 15); }

static void *allocate(HANDLE heap, DWORD flags, SIZE_T size) {
  int is_kept = power(size) <= KEPT_UP_TO;
  char *start = is_kept ? (char *)InterlockedPopEntrySList(spare + power(size)) : NULL;
  if (!start && !(start = HeapAlloc(heap, 0, is_kept ? 1 << power(size) : size + 16))) return NULL;
  *size_of(start + 16) = size;
  return flags & HEAP_ZERO_MEMORY ? memset(start + 16, 0, size) : start + 16;
}

static BOOL release(HANDLE heap, DWORD flags, char *block) {
  if (power(*size_of(block)) > KEPT_UP_TO) return HeapFree(heap, 0, block - 16);
  InterlockedPushEntrySList(spare + power(*size_of(block)), (SLIST_ENTRY *)(block - 16));
  return TRUE;
}

static void *resize(HANDLE heap, DWORD flags, char *block, SIZE_T size) {
  void *moved = allocate(heap, 0, size);
  if (!moved) return NULL;
  memcpy(moved, block, min(size, *size_of(block)));
  release(heap, 0, block);
  return moved;
}

/* Rewrites the library's table of imported functions. Call it before the library allocates. */
void replace_heap(char *library) {
  IMAGE_NT_HEADERS *headers = (void *)(library + ((IMAGE_DOS_HEADER *)library)->e_lfanew);
  IMAGE_DATA_DIRECTORY table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
  void **imports = (void **)(library + table.VirtualAddress);
  HMODULE system = GetModuleHandleA("kernel32");
  DWORD before;
  VirtualProtect(imports, table.Size, PAGE_READWRITE, &before);
  for (DWORD i = 0; i < table.Size / sizeof *imports; i++) {
    if (imports[i] == GetProcAddress(system, "HeapAlloc")) imports[i] = allocate;
    if (imports[i] == GetProcAddress(system, "HeapFree")) imports[i] = release;
    if (imports[i] == GetProcAddress(system, "HeapReAlloc")) imports[i] = resize;
  }
}
