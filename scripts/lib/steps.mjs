// Install and build steps, each skipped while its inputs are unchanged. They use only Node's own
// modules, because they run before anything is installed.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('../..', import.meta.url))

export const exitWithError = (message) => {
  console.error(message)
  process.exit(1)
}

/** Runs a program with its output on standard error, and says whether it succeeded. */
export const tryRun = (program, args, options = {}) =>
  spawnSync(program, args, { cwd: root, stdio: ['ignore', 2, 2], ...options }).status === 0

export const onPath = (names) =>
  names
    .flatMap((name) =>
      (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)),
    )
    .find((path) => existsSync(path))

/** Tries to install Debian's packages, which only root can. */
export const aptInstall = (...names) => {
  if (process.getuid?.() !== 0 || !onPath(['apt-get'])) return
  console.error(`Installing Debian's ${names[0]}.`)
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }
  tryRun('apt-get', ['update', '-qq'], { env })
  tryRun('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...names], { env })
}

/** A program on the PATH, or else conda-forge's package of it, which is installed in `folder`. */
export const findOrFetch = (program, condaPackage, folder) => {
  const own = join(folder, 'bin', program)
  const look = () => onPath([program]) ?? (existsSync(own) ? own : undefined)
  if (!look())
    tryRun('micromamba', ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge', condaPackage])
  return (
    look() ?? exitWithError(`Put ${program} on the PATH, or install micromamba to have it fetched.`)
  )
}

/** The tests of pushing need git-lfs, and ssh-keygen to sign commits. Those of the sandbox need bwrap and perl. */
export const installSystemPrograms = () => {
  for (const [program, name] of Object.entries({
    'git-lfs': 'git-lfs',
    'ssh-keygen': 'openssh-client',
    bwrap: 'bubblewrap',
    perl: 'perl',
  })) {
    if (!onPath([program])) aptInstall(name)
    if (!onPath([program]))
      exitWithError(`The tests need ${program}. Install it, and run them again.`)
  }
}

export const filesUnder = (path) => {
  if (!existsSync(path)) return []
  if (!statSync(path).isDirectory()) return [path]
  const names = readdirSync(path).filter((name) => name !== 'node_modules')
  return names.sort().flatMap((name) => filesUnder(join(path, name)))
}

export const inPackages = (name) =>
  readdirSync(join(root, 'packages')).flatMap((folder) =>
    filesUnder(join(root, 'packages', folder, name)),
  )

const fingerprint = (files) => {
  // Native modules are built for one version of Node.
  const hash = createHash('sha256').update(process.versions.modules)
  for (const file of files) hash.update(file.slice(root.length)).update(readFileSync(file))
  return hash.digest('hex')
}

const isCurrent = (stamp, files) =>
  existsSync(stamp) && readFileSync(stamp, 'utf8') === fingerprint(files)

/** Whether npm's record of node_modules has every package of the lock file, at its version. */
const matchesLock = (folder) => {
  const record = join(folder, 'node_modules/.package-lock.json')
  if (!existsSync(record)) return false
  const installed = JSON.parse(readFileSync(record, 'utf8')).packages
  const wanted = JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8')).packages
  return Object.entries(wanted).every(
    ([path, { version, optional }]) =>
      !path.includes('node_modules/') ||
      optional ||
      (installed[path]?.version === version && existsSync(join(folder, path))),
  )
}

export const install = (folder, what, { command = ['ci'], works = () => true } = {}) => {
  if (matchesLock(folder) && works()) return
  // A module that has to be compiled can use the headers beside Node, and need not download them.
  const nodeFolder = join(process.execPath, '../..')
  const hasHeaders = existsSync(join(nodeFolder, 'include/node/node.h'))
  const env = {
    ...(hasHeaders && { npm_config_nodedir: nodeFolder }),
    ...process.env,
    BATON_SKIP_PREPARE: '1',
  }
  console.error(`Installing ${what}. The first time can take a few minutes.`)
  // During a global install from a git URL, npm's own settings would send this one elsewhere.
  const here = ['--prefix', '.', '--global=false']
  if (
    !tryRun('npm', [...command, ...here, '--include=dev', '--loglevel=error'], {
      cwd: folder,
      env,
    })
  )
    exitWithError(`Could not install ${what}. npm's reason is above.`)
}

/** A native module that was built for another version of Node is installed but does not load. */
const sqliteLoads = () =>
  tryRun(process.execPath, ['-e', "new (require('better-sqlite3'))(':memory:')"], {
    stdio: 'ignore',
  })

/** A build alone needs no native module, and compiling one can take minutes. */
export const installPackages = ({ onlyToBuild = false } = {}) => {
  const [major, minor] = process.versions.node.split('.').map(Number)
  if (major < 20 || (major === 20 && minor < 19))
    exitWithError(`Baton needs Node 20.19 or newer, and this is ${process.version}.`)
  install(
    root,
    "Baton's packages",
    onlyToBuild ? { command: ['ci', '--ignore-scripts'] } : { works: sqliteLoads },
  )
}

/** `npm ci` would refuse this lock file, which lacks opencode's builds for some other systems. */
export const installAgentPrograms = () =>
  install(join(root, 'scripts/agent-programs'), 'the agent programs that the tests run', {
    command: ['install', '--no-save'],
  })

const buildStamp = join(root, 'dist/.inputs')

const buildInputs = () => [
  ...['src', 'index.html', 'package.json'].flatMap(inPackages),
  ...filesUnder(join(root, 'docs/examples')),
  ...['package.json', 'package-lock.json', 'scripts/build.mjs'].map((name) => join(root, name)),
]

export const markBuilt = () => writeFileSync(buildStamp, fingerprint(buildInputs()))

export const buildIfStale = () => {
  if (isCurrent(buildStamp, buildInputs())) return
  console.error('Building Baton.')
  if (!tryRun(process.execPath, ['scripts/build.mjs', '--no-types']))
    exitWithError('The build failed. The reason is above.')
}
