import type { News } from '../../app/commands.js'
import type * as Needs from '../../parts/needs/model.js'

export type Msg =
  | News
  | { readonly type: 'Needs'; readonly msg: Needs.Msg }
  | { readonly type: 'Typed' | 'ChoseAgent'; readonly text: string }
  | { readonly type: 'ToggledFold'; readonly key: string }
  | {
      readonly type:
        | 'Submitted'
        | 'ClickedNewConversation'
        | 'ClickedStop'
        | 'ClickedWithdraw'
        | 'ClickedEarlier'
    }
