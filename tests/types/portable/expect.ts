import type { StandardSchema } from "keelmcp";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** `typeOf(value).is<T>()` compiles only if the value has exactly that type. `any` equals no other type. */
export declare function typeOf<Actual>(value: Actual): {
  is<Expected>(...mismatch: Same<Actual, Expected> extends true ? [] : [actual: never]): true;
};

/** A Standard Schema that needs no library. */
export declare function schema<Input, Output = Input>(): StandardSchema<Input, Output>;

// @ts-expect-error: the check itself can fail
typeOf("text" as string).is<number>();
// @ts-expect-error: and it sees through any
typeOf(JSON.parse("1")).is<number>();
