// Guesses the command that tests a repository, from the files at its top.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { readTextFile } from '@baton/agents'
import { jsonOrNull, match, struct, Text } from '@baton/shared/internal'

const WithTests = struct({ scripts: struct({ test: Text }) })

const runnersByLockFile = {
  'pnpm-lock.yaml': 'pnpm test',
  'yarn.lock': 'yarn test',
  'bun.lock': 'bun run test',
  'bun.lockb': 'bun run test',
}

const commandsByFile = {
  'Cargo.toml': 'cargo test',
  'go.mod': 'go test ./...',
  'pytest.ini': 'pytest',
  'conftest.py': 'pytest',
  'tox.ini': 'tox',
  gradlew: './gradlew test',
  'pom.xml': 'mvn test',
  'mix.exs': 'mix test',
  '.rspec': 'bundle exec rspec',
}

/** Null where no file points to one. A file that cannot be read suggests nothing. */
export const suggestCheck = async (repo: string): Promise<string | null> => {
  const textOf = (name: string): Promise<string> => readTextFile(join(repo, name)).catch(() => '')
  const firstFound = (commands: Readonly<Record<string, string>>): string | null =>
    Object.entries(commands).find(([name]) => existsSync(join(repo, name)))?.[1] ?? null

  const script = match(WithTests, jsonOrNull(await textOf('package.json')))?.scripts.test
  // `npm init` writes a test script that always fails.
  if (script && !script.includes('no test specified'))
    return firstFound(runnersByLockFile) ?? 'npm test'
  const target = /^(check|test)\s*:(?!=)/m.exec(await textOf('Makefile'))?.[1]
  if (target) return `make ${target}`
  return (
    firstFound(commandsByFile) ?? (/pytest/.test(await textOf('pyproject.toml')) ? 'pytest' : null)
  )
}
