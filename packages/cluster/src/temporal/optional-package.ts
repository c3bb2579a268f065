import { createRequire } from 'node:module'

export const requireHere = createRequire(import.meta.url)

/** Loads a package that a plain install leaves out. The caller says what type it has. */
export const optionalPackage = <A>(name: string, purpose: string, install = name): A => {
  try {
    requireHere.resolve(name)
  } catch {
    throw new Error(
      `${purpose} needs the package ${name}. Install it beside Baton: npm install ${install}`,
    )
  }
  return requireHere(name)
}
