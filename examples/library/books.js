/** The catalogue. In a real program these rows come from a database. */
export const books = [
  { id: 1, title: "Pride and Prejudice", author: "Jane Austen", year: 1813, shelf: "A", onLoan: false },
  { id: 2, title: "Frankenstein", author: "Mary Shelley", year: 1818, shelf: "A", onLoan: true },
  { id: 3, title: "Moby-Dick", author: "Herman Melville", year: 1851, shelf: "B", onLoan: false },
  {
    id: 4,
    title: "On the Origin of Species",
    author: "Charles Darwin",
    year: 1859,
    shelf: "C",
    onLoan: false,
  },
  { id: 5, title: "The Time Machine", author: "H. G. Wells", year: 1895, shelf: "B", onLoan: true },
];
