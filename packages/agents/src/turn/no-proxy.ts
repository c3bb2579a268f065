import type { Environment } from '@baton/process'

const PROXY_VARIABLE = /^(https?|all)_proxy$/i

/**
 * Exempts Baton's tools from the user's proxy, which could not reach them. Programs differ in which
 * spelling of NO_PROXY they read, so both get all of the user's entries.
 */
export const withoutProxyFor = (toolsUrl: string, env: Environment): Environment => {
  if (!Object.entries(env).some(([name, value]) => value && PROXY_VARIABLE.test(name))) return env
  const own = [env.NO_PROXY, env.no_proxy].flatMap((text) => text?.match(/[^\s,]+/g) ?? [])
  const host = new URL(toolsUrl).hostname.replace(/^\[|\]$/g, '')
  // Most programs take `*` for "every host" only when it stands alone.
  const hosts = own.includes('*')
    ? '*'
    : [...new Set([...own, 'localhost', '127.0.0.1', host])].join()
  return { ...env, NO_PROXY: hosts, no_proxy: hosts }
}
