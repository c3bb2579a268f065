import { TaskExport, type Client } from '@baton/shared'
import { decodeJson, limits, mebibytes, messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { routeAt } from '../app/pages.js'
import type { Msg } from '../app/update.js'
import { taskPath } from '../core/index.js'
import type { Call, Cmd, Reply, RouteName, Send, Upload } from '../core/index.js'
import { loadPage } from './load-page.js'
import { notify, requestPermission, saveNotifying } from './notifications.js'

const COPIED_MS = 1500

export const failed = (reason: string): Msg => ({
  type: 'Announced',
  text: `That did not work: ${reason}`,
})

const request = async <R extends RouteName>(client: Client, call: Call<R>): Promise<Reply<R>> => {
  const { route, request } = call
  return { type: 'Replied', route, request, result: await client.call(route, request) }
}

/** Gives the reason when the file was not attached. */
const upload = async (client: Client, id: string, item: Upload): Promise<string | null> => {
  const { filename, file } = item
  if (file.size > limits.attachmentBytes)
    return `It is larger than the limit of ${mebibytes(limits.attachmentBytes)}.`
  const body = new Uint8Array(await file.arrayBuffer())
  const result = await client.call('addAttachment', { params: { id }, query: { filename }, body })
  return result._tag === 'Left' ? result.left.detail : null
}

const save = (filename: string, content: BlobPart): void => {
  const href = URL.createObjectURL(new Blob([content]))
  Object.assign(document.createElement('a'), { href, download: filename }).click()
  URL.revokeObjectURL(href)
}

/** Gives the new task's id, or the reason that there is none. */
const importFile = async (client: Client, file: Blob): Promise<E.Either<string, string>> => {
  if (file.size > limits.importBytes)
    return E.left(`the file is over the limit of ${mebibytes(limits.importBytes)}.`)
  const body = decodeJson(TaskExport, await file.text(), 'the file')
  if (body._tag === 'Left') return E.left(`the file is not a whole export: ${body.left}`)
  const result = await client.call('importTask', { body: body.right })
  return result._tag === 'Left' ? E.left(result.left.detail) : E.right(result.right.id)
}

const NOTIFICATIONS_BLOCKED =
  "the browser does not allow notifications. Allow them in this site's settings."

/** A page that is slow to load must not take the place of one that was asked for later. */
let navigations = 0
let copiedTimer: ReturnType<typeof setTimeout> | undefined

export const perform = async (client: Client, cmd: Cmd, send: Send<Msg>): Promise<void> => {
  const navigate = async (path: string): Promise<void> => {
    const mine = ++navigations
    await loadPage(routeAt(path).name)
    if (mine !== navigations) return
    if (path !== location.pathname) history.pushState(null, '', path)
    send({ type: 'AddressChanged', path })
  }
  switch (cmd.type) {
    case 'Call':
      return send(await request<RouteName>(client, cmd))
    case 'Navigate':
      return navigate(cmd.path)
    case 'Focus': {
      // A Lit element renders a microtask after the page, and the target may be inside one.
      await Promise.resolve()
      const target = document.getElementById(cmd.id)
      if (target instanceof HTMLTextAreaElement && cmd.caret !== undefined)
        target.setSelectionRange(cmd.caret, cmd.caret)
      return target?.focus()
    }
    case 'Reveal':
      return document.getElementById(cmd.id)?.scrollIntoView({ block: 'nearest' })
    case 'Wait':
      return void setTimeout(() => send({ type: 'Waited', key: cmd.key }), cmd.ms)
    case 'Announce':
      return send({ type: 'Announced', text: cmd.text })
    case 'SetNotifying':
      if (cmd.notifying && !(await requestPermission())) return send(failed(NOTIFICATIONS_BLOCKED))
      saveNotifying(cmd.notifying)
      return send({ type: 'NotifyingChanged', notifying: cmd.notifying })
    case 'Notify':
      return notify(cmd.title, cmd.body, cmd.path, () =>
        send({ type: 'ChoseAddress', path: cmd.path }),
      )
    case 'Copy':
      await navigator.clipboard.writeText(cmd.text)
      clearTimeout(copiedTimer)
      copiedTimer = setTimeout(() => send({ type: 'Copied', key: null }), COPIED_MS)
      return send({ type: 'Copied', key: cmd.key })
    case 'Download': {
      const params = { id: cmd.taskId, filename: cmd.filename }
      const file = await client.call('getAttachment', { params })
      return file._tag === 'Left' ? send(failed(file.left.detail)) : save(cmd.filename, file.right)
    }
    case 'SaveFile':
      return save(cmd.filename, cmd.text)
    case 'Import': {
      const id = await importFile(client, cmd.file)
      return id._tag === 'Left' ? send(failed(id.left)) : navigate(taskPath(id.right))
    }
    case 'WriteStorage':
      return cmd.text ? localStorage.setItem(cmd.key, cmd.text) : localStorage.removeItem(cmd.key)
    case 'ReadStorage':
      return send({ type: 'StorageRead', key: cmd.key, text: localStorage.getItem(cmd.key) ?? '' })
    case 'Upload': {
      const failures: string[] = []
      for (const item of cmd.uploads) {
        const reason = await upload(client, cmd.taskId, item).catch(messageOf)
        if (reason !== null) failures.push(`${item.filename} was not attached. ${reason}`)
      }
      return send({ type: 'Uploaded', taskId: cmd.taskId, failures })
    }
  }
}
