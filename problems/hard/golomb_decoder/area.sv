// Bytes stay where they land, in two rows of latches, and one 9-bit window moves over them. That
// replaces two 16-bit shifters, but puts the window's shifter on every path.
module golomb_decoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [7:0] in_data,
  input  logic       is_signed,
  input  logic       align,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [5:0] value,
  output logic       error
);
  // `slot_q` and `offset_q` point at the front of the queue. Bits past its end may be stale, but a
  // symbol that includes one is too long to be valid.
  logic [15:0] ring, by8;
  logic [11:0] by4;
  logic [9:0]  by2;
  logic [8:0]  window;
  logic [4:0]  finish, code;
  logic [3:0]  length;
  logic [2:0]  offset_q, offset_d;
  logic [1:0]  bytes_q, bytes_d, freed;
  logic        slot_q, slot_d, back, taking, giving;

  // The window is not needed during `align`. Each way of a selector then has its own select, which
  // maps to the smallest gates.
  logic [3:0] far, near;

  assign far    = {slot_q, offset_q};
  assign near   = ~far & {4{!align}};
  assign by8    = ({ring[7:0], ring[15:8]} | {16{near[3]}}) & (ring | {16{far[3]}});
  assign by4    = (by8[11:0] & {12{far[2]}}) | (by8[15:4] & {12{near[2]}});
  assign by2    = (by4[9:0] | {10{near[1]}}) & (by4[11:2] | {10{far[1]}});
  assign window = (by2[8:0] & {9{far[0]}}) | (by2[9:1] & {9{near[0]}});

  always @* begin
    casez (window[8:5])
      4'b1???: {length, code} = {4'd1, 5'd1};
      4'b01??: {length, code} = {4'd3, 4'b0001, window[6]};
      4'b001?: {length, code} = {4'd5, 3'b001, window[5:4]};
      4'b0001: {length, code} = {4'd7, 2'b01, window[4:2]};
      default: {length, code} = {window[4], !window[4], 2'b01, 1'b1, window[3:0]};
    endcase
  end

  assign finish    = 5'(offset_q) + 5'(length);
  assign error     = window[8:4] == '0;
  assign in_ready  = !bytes_q[1];
  assign out_valid = !align && (bytes_q[1] || bytes_q[0] && finish <= 5'd8);

  // Subtracting 1 inverts up to the lowest one, and negating inverts above it.
  logic [4:0] lower;
  logic [3:0] half;
  logic       negative;

  assign lower    = {code[3:0] == 4'd0, code[2:0] == 3'd0, code[1:0] == 2'd0, !code[0], 1'b1};
  assign half     = code[4:1] ^ ({|code[3:1], |code[2:1], code[1], 1'b0} & {4{code[0]}});
  assign negative = is_signed && code[0] && !window[8];
  assign value    = {negative, negative || (!is_signed && code[4] && !lower[4]),
                  is_signed ? half : code[3:0] ^ lower[3:0]};

  assign taking   = in_valid && in_ready;
  assign giving   = out_valid && out_ready;
  assign back     = slot_q ^ bytes_q[0];
  assign freed    = giving ? finish[4:3] : {1'b0, align && offset_q != '0};
  assign offset_d = rst || align ? '0 : giving ? finish[2:0] : offset_q;
  assign slot_d   = !rst && slot_q ^ freed[0];
  assign bytes_d  = {2{!rst}} & {bytes_q[1] ? freed == 2'd0 : bytes_q[0] && taking && !freed[0],
                                 bytes_q[0] ^ taking ^ freed[0]};

  // A reset opens both rows, so that stale bits are never unknown.
  latch_word #(8) first (.clk, .en(rst || in_ready && !back), .d(in_data), .q(ring[15:8]));
  latch_word #(8) second (.clk, .en(rst || in_ready && back), .d(in_data), .q(ring[7:0]));

  always_ff @(posedge clk) {slot_q, offset_q, bytes_q} <= {slot_d, offset_d, bytes_d};
endmodule

// Latches that are open in the second half of a cycle in which `en` is high.
module latch_word #(
  parameter int W = 8
) (
  input  logic         clk,
  input  logic         en,
  input  logic [W-1:0] d,
  output logic [W-1:0] q
);
  logic open;

  assign open = !clk && en;
  always_latch if (open) q = d;
endmodule
