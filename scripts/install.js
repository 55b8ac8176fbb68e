// Lets `npm start` work in a fresh clone.
import { installPackages } from "./packages.js";

installPackages();
