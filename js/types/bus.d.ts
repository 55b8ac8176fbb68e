/** Carries change notices, cancellations and session state between the instances of one server. */
export interface Bus {
  /** Sends a message to every subscriber, which may include the publisher. It may return a promise. */
  publish(message: string): unknown;
  /**
   * Starts listening, and gives the function that stops it.
   *
   * @param onMessage Gets each published message.
   * @param onGap Called whenever the link is back after messages may have been lost, in either direction.
   */
  subscribe(
    onMessage: (message: string) => void,
    onGap: () => void,
  ): Promise<() => unknown> | (() => unknown);
}
