import type { Upload } from '../../core/update.js'

const unusedName = (name: string, taken: readonly string[], copy = 1): string => {
  const candidate = copy === 1 ? name : name.replace(/(\.[^.]*)?$/, `-${copy}$1`)
  const isTaken = taken.some((other) => other.toLowerCase() === candidate.toLowerCase())
  return isTaken ? unusedName(name, taken, copy + 1) : candidate
}

/** Every pasted image is called image.png, so a name that is taken gets a number: image-2.png. */
export const nameUploads = (
  files: readonly File[],
  existing: readonly { filename: string }[],
): readonly Upload[] =>
  files.reduce<readonly Upload[]>((uploads, file) => {
    const taken = [...existing, ...uploads].map(({ filename }) => filename)
    return [...uploads, { filename: unusedName(file.name || 'file', taken), file }]
  }, [])
