external sum_below : int -> float = "binding_sum_below"

let () = Printf.printf "%g\n" (sum_below 10)
