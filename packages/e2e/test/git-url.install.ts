import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { git, makeRepo, tempFolder } from '@baton/testkit/scratch'
import { checkout, installed, succeeds, works } from './support/installing.js'
import { serverSuite } from '@baton/testkit/server'

const test = serverSuite('a git URL')

/** A repository of the checkout's files as they are now, committed or not. */
const address = () => {
  const repo = makeRepo(null)
  const files = git(checkout, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split(
    '\0',
  )
  for (const file of files.filter((it) => it && existsSync(join(checkout, it))))
    cpSync(join(checkout, file), join(repo, file))
  git(repo, 'add', '-A')
  git(repo, 'commit', '-qm', 'All')
  return `git+file://${repo}`
}

test('it installs into a project, and works', () =>
  works(join(installed(address()), 'node_modules/.bin/baton')))

test('it installs globally, and works', () => {
  const prefix = tempFolder()
  succeeds(
    tempFolder(),
    'npm',
    'install',
    '--global',
    '--install-links',
    '--prefer-offline',
    '--prefix',
    prefix,
    address(),
  )
  return works(join(prefix, 'bin/baton'))
})

test.run()
