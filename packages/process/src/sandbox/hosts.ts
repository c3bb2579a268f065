// A host is written as `example.com` for the web's two ports, and as `example.com:8080` for another.

const WEB_PORT = /:(80|443)$/
const HIGHEST_PORT = 65_535

/** Null for text that is not a web address. */
export const hostOfUrl = (text: string): string | null => {
  const url = URL.canParse(text) ? new URL(text) : null
  return url && /^(http|ws)s?:$/.test(url.protocol) ? url.host.replace(WEB_PORT, '') : null
}

/** A pattern is a host, which may begin with `*.` for all the hosts below it. */
export const isHostPattern = (text: string): boolean =>
  /^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d{1,5})?$/i.test(text) &&
  Number(/:(\d+)$/.exec(text)?.[1] ?? 0) <= HIGHEST_PORT

const plain = (host: string): string =>
  host
    .toLowerCase()
    .replace(WEB_PORT, '')
    .replace(/^localhost(?=:|$)/, '127.0.0.1')

export const hostMatches = (pattern: string, host: string): boolean =>
  pattern.startsWith('*.')
    ? plain(host).endsWith(plain(pattern.slice(1)))
    : plain(host) === plain(pattern)

/** For a host such as `localhost:3000`, which is on this machine. Null for any other. */
export const localPortOf = (host: string): number | null =>
  Number(/^127\.0\.0\.1:(\d+)$/.exec(plain(host))?.[1]) || null
