import "keelmcp";

declare module "keelmcp" {
  interface Env {
    GREETING: string;
  }
}
