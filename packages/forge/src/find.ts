// Finds a repository's forge and its token, and remembers what lasts between uses.
import type { Environment } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { findAddress, hostOf, parseRemote, type ForgeSettings } from './address.js'
import { forgeOver } from './calls.js'
import type { Forge, ForgeAddress, ForgeError, ForgeTask } from './forge.js'
import { gitea } from './gitea.js'
import { github } from './github.js'
import { createRest, type HostMemory } from './rest.js'
import { tokenFromGh, type Token } from './token.js'

/** After this long gh is asked again, in case the user has signed in anew. */
const GH_TOKEN_MS = 60_000

export interface ForgeRequest {
  readonly settings: ForgeSettings
  readonly remoteUrl: string | null
  /** Whether the user has trusted the repository. Only then can its forge become the host of BATON_FORGE_TOKEN. */
  readonly isTrusted: boolean
}

/** Gives null for a repository that has no forge. */
export type ForgeFinder = (request: ForgeRequest, signal: AbortSignal) => ForgeTask<Forge | null>

const unusable = (detail: string): E.Either<ForgeError, never> =>
  E.left({ kind: 'unusable', detail })

/** BATON_FORGE_TOKEN is for one host: BATON_FORGE_HOST, or else that of the first trusted repository. */
export const createForgeFinder = (env: Environment): ForgeFinder => {
  const addresses = new Map<string, ForgeAddress | null>()
  const hosts = new Map<string, HostMemory>()
  const fromGh = new Map<string, { readonly token: Token; readonly atMs: number }>()
  const ownToken = env.BATON_FORGE_TOKEN?.trim()
  let ownHost = env.BATON_FORGE_HOST?.trim().toLowerCase() || null

  const addressFor = async (
    request: ForgeRequest,
    signal: AbortSignal,
  ): Promise<ForgeAddress | null> => {
    const { settings, remoteUrl } = request
    const key = JSON.stringify([settings.kind, settings.api, settings.repo, remoteUrl])
    const address = addresses.get(key) ?? (await findAddress(settings, remoteUrl, signal))
    addresses.set(key, address)
    return address
  }

  const tokenFor = async (
    host: string,
    signal: AbortSignal,
  ): Promise<E.Either<ForgeError, Token>> => {
    if (ownToken && host === ownHost)
      return /^[\x21-\x7e]+$/.test(ownToken)
        ? E.right({ value: ownToken, source: 'BATON_FORGE_TOKEN' })
        : unusable('BATON_FORGE_TOKEN may hold only ASCII letters, digits and punctuation.')
    const known = fromGh.get(host)
    if (known && Date.now() - known.atMs < GH_TOKEN_MS) return E.right(known.token)
    const token = await tokenFromGh(host, env, signal)
    if (token) return (fromGh.set(host, { token, atMs: Date.now() }), E.right(token))
    if (!ownToken)
      return unusable(
        `Baton has no token for ${host}. Start it with BATON_FORGE_TOKEN, or sign in with gh.`,
      )
    const why = ownHost
      ? `BATON_FORGE_TOKEN is for ${ownHost}`
      : 'You have not trusted this repository'
    return unusable(`${why}, so the token is not sent to ${host}. BATON_FORGE_HOST names its host.`)
  }

  return (request, signal) => async () => {
    const address = await addressFor(request, signal).catch(() => undefined)
    const site = parseRemote(request.remoteUrl ?? '')?.site
    // The token may be for this host even if no forge answers there, so no later repository may get it.
    if (request.isTrusted) ownHost ??= address ? hostOf(address) : site ? new URL(site).host : null
    if (address === undefined) {
      const detail = `Cannot reach ${site}, to see which forge it is.`
      return E.left({ kind: signal.aborted ? 'cancelled' : 'unavailable', detail })
    }
    if (!address) return E.right(null)
    const host = hostOf(address)
    const memory = hosts.get(host) ?? { replies: new Map(), notBeforeMs: 0 }
    hosts.set(host, memory)
    return E.map((token: Token) =>
      forgeOver(
        createRest(address, token, memory, signal),
        address,
        { github, gitea }[address.kind],
        token.source,
      ),
    )(await tokenFor(host, signal))
  }
}
