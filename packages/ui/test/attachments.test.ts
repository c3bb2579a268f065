import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answer, aTask, overview, viewOf } from './support/story.js'

const attachments = viewOf('task')
const task = aTask({ attachments: [{ filename: 'Image.png', size: 1, path: 'Image.png' }] })
const added = (...names) =>
  attachments('AddedMessageFiles', { files: names.map((name) => ({ name })) })

test('a file whose name is taken, in any case of letters, gets a number', () => {
  const [{ uploads }] = overview(task, added('image.png', 'image.png', '', '')).cmds
  assert.equal(
    uploads.map(({ filename }) => filename),
    ['image-2.png', 'image-3.png', 'file', 'file-2'],
  )
})

test('an upload is pending until it ends, and its failures are announced', () => {
  const uploading = overview(task, added('big.zip'))
  assert.is(uploading.page.uploadsUnderWay, 1)
  const { page, model } = uploading.and({ type: 'Uploaded', taskId: 't', failures: ['Too big.'] })
  assert.equal([page.uploadsUnderWay, model.announcement], [0, 'Too big.'])
})

test('a file is removed once, and goes from the list with the reply', () => {
  const remove = attachments('RemovedFile', { filename: 'Image.png' })
  const removing = overview(task, remove)
  assert.equal(removing.request.params, { id: 't', filename: 'Image.png' })
  assert.equal(removing.and(remove).cmds, [])
  assert.equal(
    removing.and(answer('deleteAttachment', aTask({ seq: 2 }))).page.task.value.attachments,
    [],
  )
})

test('clicking a file downloads it', () => {
  assert.equal(overview(task, attachments('ClickedFile', { filename: 'Image.png' })).cmds, [
    { type: 'Download', taskId: 't', filename: 'Image.png' },
  ])
})

test.run()
