import { conformance } from './support/conformance.js'

conformance('claude-code').run()
