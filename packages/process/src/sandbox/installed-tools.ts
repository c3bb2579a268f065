// Finds the programs that are installed in a private folder, such as the home folder, so that a sandbox can run them.
import { readdirSync } from 'node:fs'
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path'
import * as E from 'fp-ts/lib/Either.js'
import type { Environment } from '../environment.js'
import type { FollowLinks } from './links.js'
import { isBelow, privateFolders, type Mount } from './mounts.js'

/** What the programs in a `bin` or `shims` folder need from beside it. */
const BESIDE_BIN = [
  'bin',
  'lib',
  'lib64',
  'libexec',
  'include',
  'versions',
  'installs',
  'plugins',
  'pyvenv.cfg',
]

/** Where version managers keep what their small programs on the PATH run. */
const IN_HOME = [
  '.rustup',
  '.volta/tools',
  '.local/share/mise',
  '.local/share/uv/python',
  '.local/share/pnpm/global',
]

/** These name a folder of tools, or a file of certificates. */
export const TOOL_VARIABLES = [
  'JAVA_HOME',
  'GOROOT',
  'RUSTUP_HOME',
  'DOTNET_ROOT',
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'NODE_EXTRA_CA_CERTS',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
]

const besideBin = (folder: string): readonly string[] =>
  ['bin', 'shims'].includes(basename(folder))
    ? BESIDE_BIN.map((name) => join(dirname(folder), name))
    : []

/** The installation that the programs in a folder are part of. */
const installationOf = (folder: string): readonly string[] => {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0]
  return packages ? [packages] : besideBin(folder)
}

const linksIn = (folder: string): readonly string[] =>
  E.getOrElseW(() => [])(E.tryCatch(() => readdirSync(folder, { withFileTypes: true }), String))
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => `${folder}/${name}`)

/** Mounts for all that is on the PATH, and for the files that `argv` names. */
export const installedTools = (
  argv: readonly string[],
  env: Environment,
  followLinks: FollowLinks,
): readonly Mount[] => {
  const hidden = privateFolders(env).map((path) => followLinks(path).real)
  const isInHidden = (path: string): boolean => hidden.some((it) => isBelow(it, path))
  const isPrivate = (path: string): boolean => {
    const { real } = followLinks(path)
    return !hidden.includes(real) && (isInHidden(path) || isInHidden(real))
  }
  const onPath = (env.PATH ?? '').split(delimiter).filter(isAbsolute)
  // The system's own folders hold thousands of links, and none leads to a private folder.
  const linked = onPath.filter((it) => isPrivate(it) || it === '/usr/local/bin').flatMap(linksIn)
  const programs = [...linked, ...argv.filter(isAbsolute)].filter((path) =>
    followLinks(path).file?.isFile(),
  )
  const folders = new Set(programs.map((path) => dirname(followLinks(path).real)))
  const paths = [
    ...onPath.flatMap((folder) => [folder, ...besideBin(folder)]),
    ...programs,
    ...[...folders].flatMap(installationOf),
    ...(env.HOME ? IN_HOME.map((name) => `${env.HOME}/${name}`) : []),
    ...TOOL_VARIABLES.flatMap((name) => env[name] ?? []).filter(isAbsolute),
  ]
  return [...new Set(paths)]
    .filter((path) => isPrivate(path) || argv.includes(path))
    .map((path) => ({ type: 'read', path }))
}
