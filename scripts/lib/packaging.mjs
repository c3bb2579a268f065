// The declarations of the root package, and `@baton/shared` as ES modules and as CommonJS.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { build } from 'esbuild'
import { tryRun, filesUnder, root, exitWithError } from './steps.mjs'

const types = join(root, 'dist/types')
const shared = join(root, 'packages/shared')

const buildDeclarations = () => {
  if (
    !tryRun(process.execPath, [
      'node_modules/typescript/bin/tsc',
      '-p',
      'scripts/tsconfig.types.json',
    ])
  )
    exitWithError('The declarations did not build. The reason is above.')
  // Users do not get the @baton/* packages, so imports of them become relative paths.
  for (const file of filesUnder(types)) {
    const toPath = (_, name, entry = 'index') =>
      `'./${relative(dirname(file), join(types, name, 'src', entry))}.js'`
    writeFileSync(
      file,
      readFileSync(file, 'utf8').replace(/['"]@baton\/(\w+)(?:\/([\w-]+))?['"]/g, toPath),
    )
  }
}

const buildShared = async (format) => {
  const outdir = join(shared, 'dist', format)
  await build({
    entryPoints: filesUnder(join(shared, 'src')),
    outdir,
    format,
    platform: 'node',
    target: 'node20',
    logLevel: 'warning',
  })
  cpSync(join(types, 'shared/src'), outdir, { recursive: true })
  if (format === 'cjs') writeFileSync(join(outdir, 'package.json'), '{ "type": "commonjs" }\n')
}

export const buildForPackages = async () => {
  buildDeclarations()
  rmSync(join(shared, 'dist'), { recursive: true, force: true })
  await Promise.all(['esm', 'cjs'].map(buildShared))
}
