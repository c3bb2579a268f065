// Builds odd repositories, lets an agent change them at random, and compares Baton with plain git.
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { git, makeRepo, tempFolder } from '@baton/testkit/scratch'
import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { diffOf, merge, preparing, refusal, sh, worktreeWith } from './fixtures.js'

const ALLOW_FILES = '-c protocol.file.allow=always'

/** Each is a script that runs in the repository before the task begins. */
const ingredients = {
  lineEnds:
    "printf '*.crlf text eol=crlf\\n' >> .gitattributes; printf 'a\\r\\nb\\r\\n' > odd.crlf",
  autocrlf: 'git config core.autocrlf input',
  keyedFilter: `mkdir .git/key; touch .git/key/k; echo 'secret filter=rot' >> .gitattributes; echo hush > secret
    for side in clean smudge; do git config filter.rot.$side 'test -f "$(git rev-parse --git-dir)/key/k" && tr a-z n-za-m'; done`,
  lfs: "git lfs install --local; echo '*.bin filter=lfs -text' >> .gitattributes; echo picture > old.bin",
  submodule: `git ${ALLOW_FILES} submodule add ${makeRepo()} lib; git config submodule.recurse true`,
  ignored: "echo 'build/' > .gitignore; mkdir build; echo out > build/out",
  oddNames: `echo x > 'sp ace é.txt'; echo x > '"quote'; echo x > ./-dash; ln -s one.txt link`,
  noRenames: 'git config diff.renames false; git config status.showUntrackedFiles no',
}

const paths = [
  'one.txt',
  'two.txt',
  'dir/three.txt',
  'odd.crlf',
  'secret',
  'new.bin',
  'sp ace é.txt',
  '"quote',
  'build/new',
]
const word = fc.constantFrom('red', 'green', 'blue')

const edit = fc.oneof(
  fc
    .tuple(fc.constantFrom(...paths), word)
    .map(([path, text]) => `mkdir -p "$(dirname '${path}')"; echo ${text} >> '${path}'`),
  fc
    .tuple(fc.constantFrom(1, 9), word)
    .map(([line, text]) => `sed -i '${line}s/.*/${text}/' one.txt`),
  fc.constantFrom(
    'rm two.txt',
    'chmod +x one.txt',
    'mv dir moved',
    'rm -r dir; echo file > dir',
    'ln -sf two.txt link',
  ),
)
const gitStep = fc.constantFrom(
  'git add -A',
  'git add -A; git commit -m Step',
  'git stash; git stash pop',
  'touch one.txt',
)

const scenario = fc.record({
  chosen: fc.subarray(Object.keys(ingredients)),
  byAgent: fc.array(fc.oneof({ arbitrary: edit, weight: 3 }, gitStep), {
    minLength: 1,
    maxLength: 5,
  }),
  byOthers: fc.array(edit, { maxLength: 2 }),
  catchesUp: fc.boolean(),
})

const lines = (name) => [...'0123456789'].map((digit) => `${name} ${digit}\n`).join('')

/** What plain git makes of it in a copy of the repository: the agent's changed paths, and the merged tree or null. */
const withPlainGit = (original, { byAgent, byOthers }) => {
  const repo = join(tempFolder(), 'copy')
  cpSync(original, repo, { recursive: true, verbatimSymlinks: true })
  sh(
    repo,
    `git config submodule.recurse false; git switch -c task; ${byAgent.join('; ')}; git add -A; git commit -m Task`,
  )
  const changed = git(repo, 'diff', '--name-only', '--no-renames', '-z', 'main', 'task')
    .split('\0')
    .filter(Boolean)
  sh(
    repo,
    ['git switch main', ...byOthers, 'git add -A; git commit -m Others; git merge task'].join('; '),
  )
  const isClean =
    git(repo, 'ls-files', '--unmerged') === '' && git(repo, 'branch', '--no-merged') === ''
  return { changed, tree: isClean ? git(repo, 'rev-parse', 'main^{tree}') : null }
}

const agreesWithPlainGit = async (steps) => {
  const repo = makeRepo({
    'one.txt': lines('one'),
    'two.txt': lines('two'),
    'dir/three.txt': lines('three'),
  })
  sh(
    repo,
    [...steps.chosen.map((name) => ingredients[name]), 'git add -A; git commit -m Odd'].join('\n'),
  )
  const expected = withPlainGit(repo, steps)

  const worktree = await worktreeWith({}, repo)
  sh(worktree.path, steps.byAgent.join('; '))
  sh(repo, [...steps.byOthers, 'git add -A; git commit -m Others'].join('; '))
  const { files, tree: expectTree } = await diffOf(worktree)
  const shown = files.flatMap(({ path, oldPath }) => [path, oldPath ?? []].flat())
  assert.equal(shown.sort(), expected.changed.sort())

  const catchesUp = steps.catchesUp && expected.tree !== null
  if (catchesUp) sh(worktree.path, 'git add -A; git commit -m Task; git merge main')
  const before = git(repo, 'rev-parse', 'main^{tree}')
  const options = catchesUp ? {} : { expectTree }
  if (expected.tree === null)
    assert.match(await refusal(preparing(worktree, options)), /^conflict /)
  else if (expected.tree === before)
    assert.is(await refusal(preparing(worktree, options)), 'nothing_new')
  else await merge(worktree, options)
  assert.equal(
    [git(repo, 'rev-parse', 'main^{tree}'), git(repo, 'status', '--porcelain', '-uall')],
    [expected.tree ?? before, ''],
  )
}

test('the diff and the merge are those of plain git, in odd repositories', () =>
  fc.assert(fc.asyncProperty(scenario, agreesWithPlainGit), {
    seed: Number(process.env.SEED ?? 20240607),
    numRuns: Number(process.env.RUNS ?? 25),
    endOnFailure: true,
  }))

test.run()
