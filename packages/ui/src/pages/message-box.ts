// The features that make up the message box, which the Overview and Chat tabs share.
import * as Attachments from '../features/attachments/attachments.js'
import * as Composer from '../features/chat/composer.js'
import * as Interrupt from '../features/chat/interrupt.js'
import * as Pending from '../features/chat/pending.js'
import * as Suggestions from '../features/chat/suggestions.js'
import * as Picker from '../features/models/picker.js'
import * as Access from '../features/permissions/access.js'
import * as Rewind from '../features/rewind/rewind.js'

export const features = [
  Access,
  Attachments,
  Composer,
  Interrupt,
  Picker,
  Pending,
  Rewind,
  Suggestions,
]

export const init = {
  ...Access.init,
  ...Attachments.init,
  ...Composer.init,
  ...Interrupt.init,
  ...Picker.init,
  ...Pending.init,
  ...Rewind.init,
  ...Suggestions.init,
}

type Drafts = Pick<
  Composer.Model & Pending.Model & Rewind.Model,
  'messageDraft' | 'messageFiles' | 'picks' | 'editing' | 'returned' | 'accessDraft'
>

/** What the user has typed or picked there. */
export const draftsOf = ({
  messageDraft,
  messageFiles,
  picks,
  editing,
  returned,
  accessDraft,
}: Drafts): Drafts => ({
  messageDraft,
  messageFiles,
  picks,
  editing,
  returned,
  accessDraft,
})
