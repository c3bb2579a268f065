// Finds out when a dev server is up. A sandbox's port accepts connections before that, so only a reply counts.
import { request } from 'node:http'
import { pause } from '../../engine/waiting.js'

const RETRY_MS = 100
/** A server that listens on `localhost` may have either. */
const LOOPBACKS = ['127.0.0.1', '[::1]']

const answers = (origin: string, signal: AbortSignal): Promise<boolean> =>
  new Promise((resolve) =>
    request(origin, { method: 'HEAD', agent: false, signal })
      .on('response', (reply) => (resolve(true), reply.destroy()))
      .on('error', () => resolve(false))
      .end(),
  )

/** The origin at which the port answers HTTP, or null once the signal has aborted. */
export const waitForAnswer = async (port: number, signal: AbortSignal): Promise<string | null> => {
  for (; !signal.aborted; await pause(RETRY_MS, signal))
    for (const origin of LOOPBACKS.map((host) => `http://${host}:${port}`))
      if (await answers(origin, signal)) return origin
  return null
}
