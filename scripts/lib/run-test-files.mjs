// The test runner's child process. Runs the uvu files in its arguments one after another, and
// prints a heading before each, by which the runner tells their output apart.

// Without this flag, uvu would start a suite by itself as soon as its file is loaded.
globalThis.UVU_DEFER = 1
const { exec } = await import('uvu')

for (const file of process.argv.slice(2)) {
  console.log(`\n==> ${file} began at ${Date.now()}`)
  // A file's `test.run()` adds its suite to this queue, and `exec` runs the queue.
  globalThis.UVU_QUEUE = [[null]]
  try {
    await import(new URL(`../../${file}`, import.meta.url))
    await exec()
  } catch (error) {
    // No totals have been printed for this file, so the runner counts it as failed.
    console.log(error)
  }
}
