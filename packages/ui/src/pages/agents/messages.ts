import type { AgentInfo } from '@baton/shared'
import type { News } from '../../app/commands.js'
import type { AgentField, SettingsDraft } from './model.js'

export type Msg =
  | News
  | { readonly type: 'ChoseRepo'; readonly repo: string }
  | {
      readonly type:
        'ClickedNew' | 'Discarded' | 'Submitted' | 'ConfirmedDelete' | 'SubmittedSettings'
    }
  | { readonly type: 'ClickedEdit' | 'ClickedDuplicate'; readonly agent: AgentInfo }
  | { readonly type: 'ClickedDelete'; readonly name: string | null }
  | { readonly type: 'Typed'; readonly field: AgentField; readonly text: string }
  | { readonly type: 'ChangedSettings'; readonly change: Partial<SettingsDraft> }
