/** What a task's agents may do. */
export type Access = 'ask' | 'sandbox' | 'unrestricted'

export type AccessFields = Readonly<Record<'sandbox' | 'unattended', boolean>>

export const accessOf = ({ sandbox, unattended }: AccessFields): Access =>
  sandbox ? 'sandbox' : unattended ? 'unrestricted' : 'ask'

export const fieldsOfAccess = (access: Access): AccessFields => ({
  sandbox: access === 'sandbox',
  unattended: access === 'unrestricted',
})
