// One life of the server, from a start to a crash, and the faults that it meets.
import * as E from 'fp-ts/lib/Either.js'
import { chance, sleep, upTo } from './clock.js'

export const INJECTED = 'A simulated fault.'
export const fault = { kind: 'failed', reason: 'git', detail: INJECTED }
export const cancelled = { kind: 'cancelled', detail: 'It was cancelled.' }

const never = () => new Promise(() => {})

/** Gives the value of one of the engine's calls, and throws its failure. */
export const must = async (fallible) => {
  const result = await fallible()
  if (E.isLeft(result)) throw result.left
  return result.right
}

export const beginLife = (world) => {
  // Most lives get some work done, and some end while they are still recovering.
  let pointsLeft = 1 + upTo(chance(0.2) ? 8 : 48)
  const life = { isOver: false }
  const isFaulty = (odds) => world.hasFaults && chance(odds)

  /** A place at which the server may die. Whoever waits for it then waits for ever. */
  life.point = (place) => {
    // This also ends rules that have gone into a loop.
    life.isOver ||= world.violations.length > 0
    if (!life.isOver && world.hasFaults && --pointsLeft === 0) {
      life.isOver = true
      world.count(`crashes ${place}`)
    }
    return life.isOver ? never() : undefined
  }

  /** A call of git, a forge or a program. It may fail, hang, or go on after it was told to stop. */
  life.outside = async (signal, act = () => {}) => {
    await life.point('before an effect')
    const isLate = isFaulty(0.05) && world.count('effects late')
    const hangs = !isLate && isFaulty(0.01) && world.count('effects hung')
    await sleep(upTo(hangs ? 90_000 : isLate ? 2000 : 60), isLate ? undefined : signal)
    if (life.isOver) await never()
    if (signal.aborted && !isLate) throw cancelled
    if (isFaulty(0.03) && world.count('effects failed')) throw fault
    const result = act()
    await life.point('after an effect')
    return result
  }

  /** A performer's results may arrive again, at once or much later. */
  life.repeating = (performer) => (run) =>
    performer({
      ...run,
      deliver: (command) => {
        if (isFaulty(command.type === 'Fire' ? 0.3 : 0.05) && world.count('results repeated'))
          void sleep(chance(0.5) ? 0 : upTo(5000)).then(run.deliver(command))
        return run.deliver(command)
      },
    })

  /** Makes a performer of an async function. */
  life.performer = (perform) => (run) => async () => {
    const deliver = (command) => must(run.deliver(command))
    try {
      return E.right(await perform({ ...run, deliver }))
    } catch (thrown) {
      if (thrown instanceof Error) world.violate(`An effect threw: ${thrown.stack}`)
      // The engine performs an effect again at once if it was refused, which must take some time.
      if (!run.signal.aborted) await sleep(1 + upTo(20))
      return E.left(thrown instanceof Error ? cancelled : thrown)
    }
  }

  life.failsToStore = () => isFaulty(0.01) && world.count('appends failed')
  return life
}
