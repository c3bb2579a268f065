import { allows } from '@baton/shared/internal'
import { nothing } from 'lit'
import { actionButton } from '../../controls/feedback.js'
import type { HasAction } from '../../core/action.js'
import type { RouteName } from '../../core/update.js'
import type { TaskProps, View } from '../../core/view.js'
import type { Msg } from './update-cancel.js'

/** The routes whose failures show in the page's header. */
export const cancelRoutes: readonly RouteName[] = ['cancelTask']

export const cancelButton = (
  { model, task, send }: TaskProps<HasAction, Msg>,
  label: string,
): View => {
  const onClick = (): void => send({ type: 'ClickedCancel' })
  return allows(task, 'cancel')
    ? actionButton(model, { label, route: 'cancelTask', onClick })
    : nothing
}
