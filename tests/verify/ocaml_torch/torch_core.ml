(* A small binding over the real libtorch, with the names and types that ocaml-torch v0.16 gives to what the
   runner of `verify` calls. *)
module Kind = struct
  type _ t =
    | Uint8 : [ `u8 ] t
    | Int8 : [ `i8 ] t
    | Int16 : [ `i16 ] t
    | Int : [ `i32 ] t
    | Int64 : [ `i64 ] t
    | Half : [ `f16 ] t
    | Float : [ `f32 ] t
    | Double : [ `f64 ] t

  type packed = T : _ t -> packed

  (* In the order of c10::ScalarType. *)
  let all = [ T Uint8; T Int8; T Int16; T Int; T Int64; T Half; T Float; T Double ]
  let packed_to_int kind = List.assoc kind (List.mapi (fun index each -> each, index) all)
end

module Device = struct
  type t =
    | Cpu
    | Cuda of int
end
