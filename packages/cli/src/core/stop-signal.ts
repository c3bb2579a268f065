import { exitCodes } from './terminal.js'

/** One Ctrl-C can arrive twice, from the terminal and from npm. Signals this close count as one. */
const SAME_SIGNAL_MS = 1000

/** Resolves at the first signal. The second calls `onSecond` if given. Any further one exits. */
export const stopSignal = (onSecond?: () => void): Promise<void> =>
  new Promise((resolve) => {
    let firstMs: number | null = null
    const onSignal = (): void => {
      if (firstMs !== null && Date.now() - firstMs > SAME_SIGNAL_MS) {
        if (!onSecond) process.exit(exitCodes.failed)
        onSecond()
        ;[onSecond, firstMs] = [undefined, null]
      }
      firstMs ??= Date.now()
      resolve()
    }
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, onSignal)
  })
