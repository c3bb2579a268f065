// Gets each message to its page, whether that is open or was left.
import type { Cmd, RuntimeMsg, Update } from '../core/index.js'
import type { Model } from './model.js'
import {
  draftsOn,
  newPage,
  routeAt,
  receiveOnPage,
  restoreDrafts,
  type Page,
  type PageName,
} from './pages.js'
import * as Requests from './requests.js'

const PAGES_KEPT = 20

/** A page that was left finishes what it began, but must not take the user anywhere. */
const NEEDS_TO_BE_OPEN: readonly Cmd['type'][] = ['Navigate', 'Focus', 'Reveal']

export const changePage = (
  model: Model,
  pageKey: string,
  change: (page: Page) => Update<Page>,
): Update<Model> => {
  const isOpen = pageKey === model.pageKey
  const before = isOpen ? model.page : model.leftPages.get(pageKey)
  if (!before) return [model, []]
  const [page, cmds] = change(before)
  return Requests.sentBy(
    pageKey,
    isOpen
      ? [{ ...model, page }, cmds]
      : [
          { ...model, leftPages: new Map(model.leftPages).set(pageKey, page) },
          cmds.filter(({ type }) => !NEEDS_TO_BE_OPEN.includes(type)),
        ],
  )
}

export const toPage = (model: Model, msg: RuntimeMsg, pageKey = model.pageKey): Update<Model> =>
  changePage(model, pageKey, (page) => receiveOnPage<PageName>(page, msg))

export const changeAllPages = (model: Model, change: (page: Page) => Update<Page>): Update<Model> =>
  [model.pageKey, ...model.leftPages.keys()].reduce<Update<Model>>(
    ([current, cmds], pageKey) => {
      const [next, more] = changePage(current, pageKey, change)
      return [next, [...cmds, ...more]]
    },
    [model, []],
  )

export const toAllPages = (model: Model, msg: RuntimeMsg): Update<Model> =>
  changeAllPages(model, (page) => receiveOnPage<PageName>(page, msg))

export const goTo = (before: Model, path: string): Update<Model> => {
  const { name, key: pageKey, id } = routeAt(path)
  const arrived = { type: 'Arrived', path } as const
  const moved = { path, heldOrder: null, isListOpen: false, dialog: null }
  if (pageKey === before.pageKey) return toPage({ ...before, ...moved }, arrived)
  const [model, last] = toPage(before, { type: 'Left' })
  const others = [...model.leftPages].filter(([key]) => key !== pageKey).slice(-PAGES_KEPT)
  const leftPages = new Map([...others, [model.pageKey, model.page]])
  const page = model.leftPages.get(pageKey) ?? newPage<PageName>(name, id)
  const [next, cmds] = toPage({ ...model, ...moved, pageKey, page, leftPages }, arrived)
  return [next, [...last, ...cmds]]
}

/** What the browser's storage must hold, as keys and texts. The runtime keeps it in step. */
export const draftsOf = (model: Model): ReadonlyMap<string, string> =>
  new Map([
    [Requests.drafts.key(model), Requests.drafts.save(model)],
    ...[model.page, ...model.leftPages.values()].flatMap((page) => draftsOn<PageName>(page)),
  ])

export const onStorage = (before: Model, msg: { key: string; text: string }): Update<Model> => {
  const { key, text } = msg
  if (key === Requests.drafts.key(before))
    return [{ ...before, ...Requests.drafts.restore(before, text) }, []]
  return changeAllPages(before, (page) =>
    receiveOnPage<PageName>(restoreDrafts<PageName>(page, key, text), {
      type: 'StorageRead',
      key,
      text,
    }),
  )
}
