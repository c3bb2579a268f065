import type { Upload } from './commands.js'

const freeName = (name: string, taken: readonly string[], copy = 1): string => {
  const candidate = copy === 1 ? name : name.replace(/(\.[^.]*)?$/, `-${copy}$1`)
  const isTaken = taken.some((other) => other.toLowerCase() === candidate.toLowerCase())
  return isTaken ? freeName(name, taken, copy + 1) : candidate
}

/** Every pasted image is called image.png, so a name that is taken gets a number. */
export const nameUploads = (files: readonly File[], taken: readonly string[]): readonly Upload[] =>
  files.reduce<readonly Upload[]>((uploads, file) => {
    const names = [...taken, ...uploads.map(({ filename }) => filename)]
    return [...uploads, { filename: freeName(file.name || 'file', names), file }]
  }, [])
