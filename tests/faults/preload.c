/* Makes one chosen system call fail. It counts calls on files in the tests' folders, and anonymous
 * mappings; everything else passes through. tests/core/faults.rs drives it.
 *
 * A JVM drives it through the environment: with FAULTS_FULL_DISK, every write to those files fails,
 * and no library loads from below the folder in FAULTS_NOEXEC. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define MAX_FILES 4096
#define MAX_MAPPINGS 256

/* In place of an error number: transfer only half of the bytes. */
#define SHORT (-1)

static atomic_bool watched[MAX_FILES];
static _Atomic(void *) mappings[MAX_MAPPINGS];
static atomic_long calls;
static atomic_long doomed_call;
static atomic_int fault;

/* Starts counting anew. Call number `call`, from 1, will meet `error`; 0 dooms none. */
void faults_arm(long call, int error) {
  calls = 0;
  fault = error;
  doomed_call = call;
}

long faults_calls(void) { return calls; }

long faults_live_mappings(void) {
  long live = 0;
  for (int slot = 0; slot < MAX_MAPPINGS; slot++) live += mappings[slot] != NULL;
  return live;
}

static bool is_watched(int file) { return file >= 0 && file < MAX_FILES && watched[file]; }

/* Counts a call, and tells whether it must fail. A transfer may be cut short instead. */
static bool fails(size_t *transfer) {
  if (++calls != doomed_call) return false;
  if (fault == SHORT) {
    if (transfer) *transfer = (*transfer + 1) / 2;
    return false;
  }
  errno = fault;
  return true;
}

int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  bool ours = strstr(path, "/spillway-test-") != NULL;
  if (ours && fails(NULL)) return -1;
  int file = NEXT(open64)(path, flags, mode);
  if (file >= 0 && file < MAX_FILES) watched[file] = ours;
  return file;
}

int fchmod(int file, mode_t mode) {
  return is_watched(file) && fails(NULL) ? -1 : NEXT(fchmod)(file, mode);
}

ssize_t pread64(int file, void *bytes, size_t count, off64_t offset) {
  return is_watched(file) && fails(&count) ? -1 : NEXT(pread64)(file, bytes, count, offset);
}

ssize_t writev(int file, const struct iovec *parts, int count) {
  if (!is_watched(file)) return NEXT(writev)(file, parts, count);
  if (getenv("FAULTS_FULL_DISK")) {
    errno = ENOSPC;
    return -1;
  }
  size_t first = parts->iov_len;
  if (fails(&first)) return -1;
  return first < parts->iov_len ? write(file, parts->iov_base, first)
                                : NEXT(writev)(file, parts, count);
}

/* As on Linux, the descriptor is gone even when closing fails. */
int close(int file) {
  bool ours = is_watched(file) && atomic_exchange(&watched[file], false);
  int result = NEXT(close)(file);
  return ours && fails(NULL) ? -1 : result;
}

static void replace_mapping(void *from, void *to) {
  for (int slot = 0; slot < MAX_MAPPINGS; slot++) {
    void *expected = from;
    if (atomic_compare_exchange_strong(&mappings[slot], &expected, to)) return;
  }
}

void *mmap64(void *address, size_t length, int protection, int flags, int file, off64_t offset) {
  bool ours = flags == (MAP_PRIVATE | MAP_ANONYMOUS);
  if (ours && fails(NULL)) return MAP_FAILED;
  void *start = NEXT(mmap64)(address, length, protection, flags, file, offset);
  if (ours && start != MAP_FAILED) replace_mapping(NULL, start);
  return start;
}

void *mremap(void *start, size_t length, size_t new_length, int flags, ...) {
  if (fails(NULL)) return MAP_FAILED;
  /* Another thread may get the old address as soon as it is free. */
  replace_mapping(start, NULL);
  void *moved = NEXT(mremap)(start, length, new_length, flags);
  replace_mapping(NULL, moved == MAP_FAILED ? start : moved);
  return moved;
}

int munmap(void *start, size_t length) {
  replace_mapping(start, NULL);
  return NEXT(munmap)(start, length);
}

void *dlopen(const char *path, int flags) {
  const char *noexec = getenv("FAULTS_NOEXEC");
  bool refused = path && noexec && strncmp(path, noexec, strlen(noexec)) == 0;
  return NEXT(dlopen)(refused ? "/mounted/noexec" : path, flags);
}
