(* Runs a job of `stackmend verify` in ocaml-torch, as harness.py does in Python. It is written for the
   interface of v0.16 and v0.17. The arguments are the job, its data and the device. *)
module Tensor = Torch.Tensor
module Kind = Torch_core.Kind
module Device = Torch_core.Device

exception Lacks of string

let device = if Sys.argv.(3) = "cuda" then Device.Cuda 0 else Device.Cpu

let kinds =
  Kind.
    [ "float64", T Double; "float32", T Float; "float16", T Half; "int64", T Int64; "int32", T Int
    ; "int16", T Int16; "int8", T Int8; "uint8", T Uint8 ]

let apply name operands numbers =
  match name, operands, numbers with
  | "copy", [ x ], [] -> Tensor.clone x
  | "cast", [ x; like ], [] -> Tensor.to_type x ~type_:(Tensor.kind like)
  | "reshape", [ x ], shape -> Tensor.reshape x ~shape
  | "rows", [ x ], [ start; length ] -> Tensor.narrow x ~dim:0 ~start ~length
  | "transpose", [ x ], [] -> Tensor.transpose x ~dim0:0 ~dim1:1
  | "add", [ a; b ], [] -> Tensor.add a b
  | "subtract", [ a; b ], [] -> Tensor.sub a b
  | "multiply", [ a; b ], [] -> Tensor.mul a b
  | "divide", [ a; b ], [] -> Tensor.div a b
  | "exp", [ x ], [] -> Tensor.exp x
  | "sqrt", [ x ], [] -> Tensor.sqrt x
  | "tanh", [ x ], [] -> Tensor.tanh x
  | "relu", [ x ], [] -> Tensor.relu x
  | "matmul", [ a; b ], [] -> Tensor.matmul a b
  | "sum", [ x ], [] -> Tensor.sum x
  | "sum", [ x ], dims -> Tensor.sum_dim_intlist x ~dim:(Some dims) ~keepdim:false ~dtype:(Tensor.kind x)
  | "mean", [ x ], [] -> Tensor.mean x
  | "mean", [ x ], dims -> Tensor.mean_dim x ~dim:(Some dims) ~keepdim:false ~dtype:(Tensor.kind x)
  | "max", [ x ], [] -> Tensor.maximum x
  | "max", [ x ], dim -> Tensor.amax x ~dim ~keepdim:false
  | "min", [ x ], [] -> Tensor.minimum x
  | "min", [ x ], dim -> Tensor.amin x ~dim ~keepdim:false
  | "argmax", [ x ], dims -> Tensor.argmax ?dim:(List.nth_opt dims 0) ~keepdim:false x
  | "argmin", [ x ], dims -> Tensor.argmin x ~dim:(List.nth_opt dims 0) ~keepdim:false
  | "softmax", [ x ], [ dim ] -> Tensor.softmax x ~dim ~dtype:(Tensor.kind x)
  | "cross_entropy", [ x; labels ], [] ->
    Tensor.cross_entropy_for_logits x ~targets:(Tensor.to_type labels ~type_:Kind.(T Int64))
  | "conv2d", [ x; w ], [ stride; padding ] ->
    Tensor.conv2d ~padding:(padding, padding) x w None ~stride:(stride, stride)
  | "max_pool", [ x ], [ size ] -> Tensor.max_pool2d x ~ksize:(size, size)
  | "avg_pool", [ x ], [ size ] -> Tensor.avg_pool2d x ~ksize:(size, size)
  | _ -> raise (Lacks name)

let say record words =
  let text = String.map (function '\n' -> '\011' | c -> c) (String.concat " " words) in
  Printf.printf "\n@stackmend %s %s\n%!" record text

let message = function Failure text -> text | error -> Printexc.to_string error
let exact = Printf.sprintf "%.17g"

let put wire kind offset shape =
  let file = Unix.openfile Sys.argv.(2) [ Unix.O_RDONLY ] 0 in
  let count = List.fold_left ( * ) 1 shape in
  let read element =
    Tensor.of_bigarray (Unix.map_file file ~pos:(Int64.of_string offset) element Bigarray.c_layout false [| count |])
  in
  let flat = if wire = "uint8" then read Bigarray.int8_unsigned else read Bigarray.float64 in
  Unix.close file;
  Tensor.to_device ~device (Tensor.to_type (Tensor.reshape flat ~shape) ~type_:(List.assoc kind kinds))

let numbers_of value =
  let wide = Tensor.to_type (Tensor.to_device ~device:Device.Cpu (Tensor.detach value)) ~type_:Kind.(T Double) in
  Tensor.to_float1_exn (Tensor.reshape (Tensor.contiguous wide) ~shape:[ -1 ])

let show value =
  let place = match Tensor.device value with Device.Cpu -> "cpu" | _ -> "cuda" in
  let is_its (_, kind) = Kind.packed_to_int kind = Kind.packed_to_int (Tensor.kind value) in
  let kind = match List.find_opt is_its kinds with Some (name, _) -> name | None -> "unknown" in
  let shape = Tensor.shape value in
  let sizes = List.map string_of_int (List.length shape :: shape) in
  say "value" ((place :: kind :: sizes) @ Array.to_list (Array.map exact (numbers_of value)))

let evaluate values = function
  | result :: name :: words ->
    let names, numbers = List.partition (Hashtbl.mem values) words in
    Hashtbl.replace values result (apply name (List.map (Hashtbl.find values) names) (List.map int_of_string numbers))
  | _ -> invalid_arg "step"

let report_step number values =
  let loss = (numbers_of (Hashtbl.find values "loss")).(0) in
  say "step" [ string_of_int number; exact loss; exact (Unix.gettimeofday ()) ];
  (* The collector does not know how large the tensors are. *)
  Gc.full_major ()

let train values ~steps ~updates ~batch:(size, batched) count names =
  for index = 0 to count - 1 do
    let own = Hashtbl.copy values in
    let change f name = Hashtbl.replace own name (f (Hashtbl.find own name)) in
    let rows whole = apply "rows" [ whole ] [ index * size mod (List.hd (Tensor.shape whole) - size + 1); size ] in
    List.iter (change rows) batched;
    List.iter (change (fun value -> Tensor.set_requires_grad (Tensor.detach value) ~r:true)) names;
    List.iter (evaluate own) steps;
    Tensor.backward (Hashtbl.find own "loss");
    List.iter (fun name -> Hashtbl.replace values ("d_" ^ name) (Tensor.grad (Hashtbl.find own name))) names;
    List.iter (evaluate values) updates;
    report_step (index + 1) own
  done

let time values steps =
  let most_runs, timed_seconds = 50, 0.1 in
  let run number =
    List.iter (evaluate values) steps;
    report_step number values
  in
  run 1;
  let deadline = Unix.gettimeofday () +. timed_seconds in
  let rec from number =
    run number;
    if number < most_runs && Unix.gettimeofday () < deadline then from (number + 1)
  in
  from 2

let run_task lines =
  let values = Hashtbl.create 16 and steps = ref [] and updates = ref [] and batch = ref (0, []) in
  let obey line =
    match String.split_on_char ' ' line with
    | "input" :: name :: kind :: wire :: offset :: shape ->
      Hashtbl.replace values name (put wire kind offset (List.map int_of_string shape))
    | "do" :: words -> evaluate values words
    | "step" :: words -> steps := !steps @ [ words ]
    | "update" :: words -> updates := !updates @ [ words ]
    | "batch" :: size :: names -> batch := int_of_string size, names
    | [ "show"; name ] ->
      show (Hashtbl.find values name);
      Gc.full_major ()
    | "train" :: count :: names -> train values ~steps:!steps ~updates:!updates ~batch:!batch (int_of_string count) names
    | [ "time" ] -> time values !steps
    | _ -> invalid_arg line
  in
  match List.iter obey lines with
  | () -> say "done" []
  | exception Lacks name -> say "lacks" [ name ]
  | exception error -> say "raised" [ message error ]

let rec run_job job lines =
  match input_line job with
  | "done" ->
    run_task (List.rev lines);
    run_job job []
  | line -> run_job job (line :: lines)
  | exception End_of_file -> ()

let () =
  say "ready" [];
  (match put "uint8" "uint8" "0" [ 1 ] with
   | _ ->
     say "device" [];
     run_job (open_in Sys.argv.(1)) [];
     say "offers" (if Torch.Cuda.is_available () then [ "cuda" ] else [])
   | exception error -> say "unreachable" [ message error ]);
  say "end" []
