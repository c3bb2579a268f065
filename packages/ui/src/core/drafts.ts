// What the user has typed or chosen. The runtime keeps it in the browser's storage, for a reload and for other tabs.
import { jsonOrNull, match } from '@baton/shared/internal'
import type * as t from 'io-ts'

export interface Drafts<Model> {
  readonly key: (model: Model) => string
  /** Empty when there is nothing to keep. */
  readonly save: (model: Model) => string
  readonly restore: (model: Model, text: string) => Model
}

interface DraftsSpec<Model, Kept> {
  readonly key: (model: Model) => string
  /** Names the fields that are kept. Its `encode` leaves out the others. */
  readonly codec: t.Type<Kept, unknown>
  readonly blank: NoInfer<Kept>
  readonly read: (model: Model) => NoInfer<Kept>
  readonly write: (model: Model, kept: Kept) => Model
}

export const defineDrafts = <Model, Kept>(spec: DraftsSpec<Model, Kept>): Drafts<Model> => {
  const { key, codec, read, write } = spec
  const textOf = (kept: Kept): string => JSON.stringify(codec.encode(kept))
  const blank = textOf(spec.blank)
  const save = (model: Model): string => {
    const text = textOf(read(model))
    return text === blank ? '' : text
  }
  const fieldsIn = (text: string): Kept | null => match(codec, jsonOrNull(text))
  const restore = (model: Model, text: string): Model => {
    const none = fieldsIn(blank)
    return none && text !== save(model) ? write(model, { ...none, ...fieldsIn(text) }) : model
  }
  return { key, save, restore }
}

/**
 * Moves a form from the values that it was opened with to newer ones. An edited field keeps its edit.
 * `clashes` are the fields that changed on both sides.
 */
export const rebase = <Form extends object>(
  opened: Form,
  form: Form,
  latest: Form,
): { form: Form; clashes: readonly string[] } => {
  const differs = (a: Form, b: Form, field: string): boolean =>
    JSON.stringify(Reflect.get(a, field)) !== JSON.stringify(Reflect.get(b, field))
  const edits = Object.entries(form).filter(([field]) => differs(opened, form, field))
  const clashes = edits
    .map(([field]) => field)
    .filter((field) => differs(opened, latest, field) && differs(form, latest, field))
  return { form: { ...latest, ...Object.fromEntries(edits) }, clashes }
}

/** Says why a save was refused, once the form has been rebased. */
export const changedMeanwhile = (what: string, clashes: readonly string[]): string => {
  const names = clashes.map((field) => field.replace(/[A-Z]/g, ' $&').toLowerCase()).join(', ')
  const outcome = names
    ? `Saving again replaces the newer ${names} with yours.`
    : 'The form now has those changes and yours. Save again to keep both.'
  return `Nothing was saved, because ${what} changed after you opened this form. ${outcome}`
}
