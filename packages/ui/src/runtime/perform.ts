import type { Client } from '@baton/shared'
import { limits, mebibytes, messageOf } from '@baton/shared/internal'
import type { Call, Cmd, Reply, RouteName, Upload } from '../app/commands.js'
import type { Msg, Send } from '../app/messages.js'
import { saveToken } from './token.js'
import { notify, setNotifying } from './notifications.js'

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

const download = async (client: Client, id: string, filename: string): Promise<void> => {
  const result = await client.call('getAttachment', { params: { id, filename } })
  if (result._tag === 'Left') throw new Error(result.left.detail)
  const href = URL.createObjectURL(new Blob([result.right]))
  Object.assign(document.createElement('a'), { href, download: filename }).click()
  URL.revokeObjectURL(href)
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
