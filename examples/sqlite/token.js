// Prints a new bearer token for a user.
import { issueToken, teamsOf } from "./accounts.js";

const [user = ""] = process.argv.slice(2);

if (teamsOf(user).length > 0) {
  console.log(issueToken(user));
} else {
  console.error(`No team has a member "${user}". Write: node token.js accountant (or courier, or manager)`);
  process.exitCode = 1;
}
