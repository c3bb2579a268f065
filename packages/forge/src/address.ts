// Where a repository's forge is: from its settings, and else from its remote.
import { nullable, oneOf, refine, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { ForgeAddress } from './forge.js'

const PROBE_MS = 5000
export const GITHUB_API = 'https://api.github.com'

const isWebAddress = (text: string): boolean =>
  URL.canParse(text) && /^https?:\/\/[^@?#]+$/i.test(text)

const isRepoName = (text: string): boolean =>
  /^[\w.-]+\/[\w.-]+$/.test(text) && !/(^|\/)\.+(\/|$)/.test(text)

export const ForgeSettings = struct({
  kind: nullable(oneOf('github', 'gitea')),
  api: nullable(refine(t.string, 'an http or https address with no password', isWebAddress)),
  repo: nullable(refine(t.string, 'a repository as owner/name', isRepoName)),
})
export type ForgeSettings = t.TypeOf<typeof ForgeSettings>

interface RemotePlace {
  /** The address of the forge's web pages. */
  readonly site: string
  readonly repo: string
}

/** Null for a remote that is a folder. */
export const parseRemote = (remote: string): RemotePlace | null => {
  const asUrl = remote.replace(/^(?:[^/@]+@)?([^/:]+):(?!\/\/)\/?/, 'ssh://$1/')
  if (!/^(https?|ssh|git):\/\//i.test(asUrl) || !URL.canParse(asUrl)) return null
  const { protocol, origin, hostname, pathname } = new URL(asUrl)
  const parts = pathname
    .replace(/(\.git)?\/*$/i, '')
    .split('/')
    .filter(Boolean)
  const repo = parts.slice(-2).join('/')
  const site = protocol.startsWith('http')
    ? [origin, ...parts.slice(0, -2)].join('/')
    : `https://${hostname.toLowerCase()}`
  return isRepoName(repo) ? { site, repo } : null
}

const isGitHub = (site: string): boolean => /^https?:\/\/((www|ssh)\.)?github\.com$/.test(site)

/** Asks with no token, since it is not yet known whose host this is. It rejects if the host is away. */
const probe = async (site: string, signal: AbortSignal): Promise<ForgeAddress['kind'] | null> => {
  const ask = async (path: string): Promise<Response> => {
    const limited = AbortSignal.any([signal, AbortSignal.timeout(PROBE_MS)])
    const reply = await fetch(site + path, { signal: limited, redirect: 'manual' })
    if (reply.status >= 500) throw new Error(`${site} answered with ${reply.status}.`)
    return reply
  }
  // One that hides everything from visitors still answers in its own words.
  const version = await (await ask('/api/v1/version')).text()
  if (/^\s*\{\s*"version"|signed in user/.test(version)) return 'gitea'
  const meta = await ask('/api/v3/meta')
  await meta.body?.cancel()
  return meta.headers.has('x-github-enterprise-version') ? 'github' : null
}

const apiAt = (site: string, kind: ForgeAddress['kind']): string => {
  if (kind === 'gitea') return `${site}/api/v1`
  return isGitHub(site) ? GITHUB_API : `${site}/api/v3`
}

/** Null where there is no forge that Baton knows. */
export const findAddress = async (
  settings: ForgeSettings,
  remoteUrl: string | null,
  signal: AbortSignal,
): Promise<ForgeAddress | null> => {
  const remote = remoteUrl ? parseRemote(remoteUrl) : null
  const repo = settings.repo ?? remote?.repo
  const api = settings.api?.replace(/\/+$/, '')
  if (!repo) return null
  if (api)
    return { kind: settings.kind ?? (api.endsWith('/api/v1') ? 'gitea' : 'github'), api, repo }
  if (!remote) return null
  const kind =
    settings.kind ?? (isGitHub(remote.site) ? 'github' : await probe(remote.site, signal))
  return kind && { kind, api: apiAt(remote.site, kind), repo }
}

/** The host as people and gh name it. */
export const hostOf = ({ api }: ForgeAddress): string =>
  api === GITHUB_API ? 'github.com' : new URL(api).host

/** The number in an issue's web address, if that is of this repository. */
export const issueNumberIn = (address: ForgeAddress, url: string): number | null => {
  const [, host, repo, number] =
    /^https?:\/\/(?:www\.)?([^/]+)\/(?:.*\/)?([^/]+\/[^/]+)\/issues\/(\d{1,9})\/?(?:[?#].*)?$/i.exec(
      url.trim(),
    ) ?? []
  const isOwn =
    `${host} ${repo}`.toLowerCase() === `${hostOf(address)} ${address.repo}`.toLowerCase()
  return isOwn ? Number(number) : null
}
