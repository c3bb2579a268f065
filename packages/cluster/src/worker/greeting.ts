// How a worker tells the servers of itself, and hears which of its turns are to stop.
import { pause, protocol } from '@baton/orchestrator/for-cluster'
import { valueIn } from './servers.js'
import type { Bench } from './take-turn.js'

const GREET_MS = 1000
const GREET_WAIT_MS = 5000

export interface Greeter {
  /** Rejects with one clear line. A worker that is `leaving` is taken off the list. */
  readonly greet: (leaving: boolean) => Promise<void>
  /** Greets until the signal aborts, and then once more, as leaving. */
  readonly keepGreeting: (over: AbortSignal) => Promise<void>
}

export const greeterFor = (
  { servers, token, stoppers, report }: Pick<Bench, 'servers' | 'token' | 'stoppers' | 'report'>,
  describe: () => Omit<protocol.Greeting, 'leaving' | 'tokens'>,
): Greeter => {
  const greet: Greeter['greet'] = async (leaving) => {
    const greeting = JSON.stringify({ ...describe(), leaving, tokens: [...stoppers.keys()] })
    const reply = await servers.send(
      '/worker/greet',
      token,
      greeting,
      AbortSignal.timeout(GREET_WAIT_MS),
    )
    if (reply.status === 401)
      throw new Error("The server refused the token. Set BATON_TOKEN to the servers' own.")
    for (const turn of valueIn(protocol.Welcome, reply).stop) stoppers.get(turn)?.()
  }
  return {
    greet,
    keepGreeting: async (over) => {
      // After one miss the next greeting goes to another server, so only a second one is worth telling.
      for (let [misses, leaving] = [0, false]; !leaving;) {
        await pause(GREET_MS, over)
        leaving = over.aborted
        misses = await greet(leaving).then(
          () => (misses > 1 && report('The servers take work again.'), 0),
          (error: unknown) => (misses === 1 && report(error), misses + 1),
        )
      }
    },
  }
}
