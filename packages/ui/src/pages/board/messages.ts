import type { Lane } from '@baton/shared/internal'
import type { News } from '../../app/commands.js'

export type Msg =
  | News
  | { readonly type: 'ClickedNewChat' }
  | { readonly type: 'ChoseExport'; readonly file: Blob }
  | { readonly type: 'TypedSearch'; readonly text: string }
  | { readonly type: 'ClickedMore'; readonly lane: Lane }
