import { TaskExport, type Client } from '@baton/shared'
import { decodeJson, limits, mebibytes, messageOf } from '@baton/shared/internal'
import type { Call, Cmd, Reply, RouteName, Upload } from '../app/commands.js'
import type { Msg, Send } from '../app/messages.js'
import { saveToken } from './token.js'
import { notify, setNotifying } from './notifications.js'
import { taskPath } from '../app/route.js'

const COPIED_MS = 1500

const request = async <Name extends RouteName>(
  client: Client,
  { route, request }: Call<Name>,
): Promise<Reply<Name>> => ({
  type: 'Replied',
  route,
  request,
  result: await client.call(route, request),
})

/** Gives the reason when the file was not attached. */
const upload = async (
  client: Client,
  id: string,
  { filename, file }: Upload,
): Promise<string | null> => {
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

const download = async (client: Client, id: string, filename: string): Promise<void> => {
  const result = await client.call('getAttachment', { params: { id, filename } })
  if (result._tag === 'Left') throw new Error(result.left.detail)
  save(filename, result.right)
}

/** Gives the new task's id. */
const importFile = async (client: Client, file: Blob): Promise<string> => {
  const body = decodeJson(TaskExport, await file.text(), 'the file')
  if (body._tag === 'Left') throw new Error(`the file is not a whole export: ${body.left}`)
  const result = await client.call('importTask', { body: body.right })
  if (result._tag === 'Left') throw new Error(result.left.detail)
  return result.right.id
}

let copiedTimer: ReturnType<typeof setTimeout> | undefined

export const perform = async (client: Client, cmd: Cmd, send: Send<Msg>): Promise<void> => {
  switch (cmd.type) {
    case 'Call':
      return send(await request<RouteName>(client, cmd))
    case 'Navigate':
      if (cmd.path !== location.pathname) history.pushState(null, '', cmd.path)
      scrollTo(0, 0)
      return send({ type: 'AddressChanged', path: cmd.path })
    case 'SaveToken':
      return saveToken(cmd.token)
    case 'Focus':
      // An element that draws itself does so just after the page has.
      await Promise.resolve()
      return document.getElementById(cmd.id)?.focus()
    case 'Announce':
      return send({ type: 'Announced', text: cmd.text })
    case 'SetNotifying':
      await setNotifying(cmd.notifying)
      return send({ type: 'NotifyingChanged', notifying: cmd.notifying })
    case 'Notify':
      return notify(
        cmd.title,
        cmd.body,
        cmd.path,
        () => void perform(client, { type: 'Navigate', path: cmd.path }, send),
      )
    case 'Copy':
      await navigator.clipboard.writeText(cmd.text)
      clearTimeout(copiedTimer)
      copiedTimer = setTimeout(() => send({ type: 'Copied', key: null }), COPIED_MS)
      return send({ type: 'Copied', key: cmd.key })
    case 'Download':
      return download(client, cmd.taskId, cmd.filename)
    case 'SaveFile':
      return save(cmd.filename, cmd.text)
    case 'Import':
      return perform(
        client,
        { type: 'Navigate', path: taskPath(await importFile(client, cmd.file)) },
        send,
      )
    case 'Remember':
      return cmd.text ? localStorage.setItem(cmd.key, cmd.text) : localStorage.removeItem(cmd.key)
    case 'Recall':
      return send({ type: 'Recalled', key: cmd.key, text: localStorage.getItem(cmd.key) ?? '' })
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
