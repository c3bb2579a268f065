/** A box that is scrolled to within this distance of its end counts as being at the end. */
const NEAR_END_PX = 24

/** A scrolling box that stays at its end as content grows, unless the user has scrolled up. */
class FollowScroll extends HTMLElement {
  #following = true
  #lastTop = 0
  readonly #follow = (): void => {
    if (this.#following) this.scrollTop = this.scrollHeight
    this.#lastTop = this.scrollTop
  }
  readonly #changes = new MutationObserver(this.#follow)
  readonly #sizes = new ResizeObserver(this.#follow)

  connectedCallback(): void {
    this.#changes.observe(this, { childList: true, subtree: true, characterData: true })
    this.#sizes.observe(this)
    this.onscroll = () => {
      const atEnd = this.scrollHeight - this.scrollTop - this.clientHeight <= NEAR_END_PX
      this.#following = atEnd || (this.#following && this.scrollTop >= this.#lastTop)
      this.#lastTop = this.scrollTop
    }
  }

  disconnectedCallback(): void {
    this.#changes.disconnect()
    this.#sizes.disconnect()
  }
}

customElements.define('follow-scroll', FollowScroll)
