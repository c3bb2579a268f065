// What a task offers besides its next step.
import { allows } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { actionButton, button, copyButton, icon, select } from '../../controls/index.js'
import type { TaskProps, View } from '../../core/index.js'
import { isFirstStart } from '../../features/runs/start.js'
import { editors, type Editor } from '../../features/tasks/layout.js'
import { attachCommand } from '../../features/terminal/view-attach.js'
import type { Model, Msg } from './update.js'

type Props = TaskProps<Model, Msg>

const editorNames: Readonly<Record<Editor, string>> = {
  vscode: 'VS Code',
  cursor: 'Cursor',
  zed: 'Zed',
  idea: 'IntelliJ IDEA',
}

export const editorLink = (editor: Editor, folder: string): string =>
  editor === 'idea'
    ? `idea://open?file=${encodeURIComponent(folder)}`
    : `${editor}://file${folder.split('/').map(encodeURIComponent).join('/')}`

const worktreeItems = ({ model, context, send }: Props, worktree: string): View => {
  const onInput = (text: string): void =>
    send({ type: 'ChoseEditor', editor: editors.find((it) => it === text) ?? model.editor })
  return html`<div class="row tight pickers">
      <a
        class="button quiet grow"
        href=${editorLink(model.editor, worktree)}
        @click=${() => send({ type: 'ClickedEditor' })}
        >Open in editor</a
      >
      <span class="stays"
        >${select(
          { label: 'Editor', value: model.editor, onInput },
          editors.map((value) => ({ value, text: editorNames[value] })),
        )}</span
      >
    </div>
    <div class="row tight stays" title=${worktree}>
      <span class="grow">Worktree path</span
      >${copyButton(context, 'the worktree path', 'worktree', worktree)}
    </div>`
}

export const cancelButton = (props: Props): View =>
  actionButton(props, {
    label: 'Cancel task',
    route: 'cancelTask',
    look: 'quiet',
    msg: { type: 'ClickedCancel' },
  })

/** Work that is under way has its Cancel in the header. */
export const isUnderWay = ({ task }: Props): boolean =>
  allows(task, 'cancel') && !allows(task, 'start')

const closeAfterClick = ({ target, currentTarget }: Event): void => {
  const stays = target instanceof Element && target.closest('.stays')
  if (!stays && currentTarget instanceof HTMLElement) currentTarget.hidePopover()
}

export const menuView = (props: Props): View => {
  const { task, context, send } = props
  const item = (label: string, msg: Msg, look = ''): View =>
    button(label, () => send(msg), { look: `quiet ${look}` })
  return html`<button class="quiet" popovertarget="task-menu" aria-label="More">
      ${icon('more')}
    </button>
    <div id="task-menu" class="pop-up" popover @click=${closeAfterClick}>
      ${item('Rename', { type: 'ClickedRename' })}
      ${task.worktree ? worktreeItems(props, task.worktree) : nothing}
      ${attachCommand(task, context)}
      <hr />
      ${item('Export', { type: 'ClickedExport' })} ${item('Report', { type: 'ClickedReport' })}
      ${allows(task, 'start') && !isFirstStart(task) ? item('Start afresh…', { type: 'ClickedStartAfresh' }) : nothing}
      ${allows(task, 'cancel') && !isUnderWay(props) ? cancelButton(props) : nothing}
      ${allows(task, 'delete') ? item('Delete…', { type: 'ToggledDelete' }, 'bad-text') : nothing}
    </div>`
}
