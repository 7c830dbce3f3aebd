// Two rows of latches, open in opposite halves of the cycle, hold the front byte and the one behind
// it. A 9-bit window moves over them, which puts its shifter on every path.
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
  // `offset_q` points at the front of the queue. Bits past its end may be stale, but a symbol that
  // includes one is too long to be valid.
  logic [15:0] rows;
  logic [7:0]  front_l, back_l;
  logic [11:0] by4;
  logic [9:0]  by2;
  logic [8:0]  window;
  logic [4:0]  finish, code;
  logic [3:0]  length;
  logic [2:0]  offset_q, offset_d;
  logic [1:0]  bytes_q, bytes_d, freed;
  logic        taking, giving;

  // The window is not needed during `align`. Each way of a selector then has its own select, which
  // maps to the smallest gates.
  logic [2:0] far, near;

  assign far    = offset_q;
  assign near   = ~far & {3{!align}};
  assign rows   = {front_l, back_l};
  assign by4    = (rows[11:0] & {12{far[2]}}) | (rows[15:4] & {12{near[2]}});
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
  assign freed    = giving ? finish[4:3] : {1'b0, align && offset_q != '0};
  assign offset_d = rst || align ? '0 : giving ? finish[2:0] : offset_q;
  assign bytes_d  = {2{!rst}} & {bytes_q[1] ? freed == 2'd0 : bytes_q[0] && taking && !freed[0],
                                 bytes_q[0] ^ taking ^ freed[0]};

  // The back row is past the end of the queue while it is open. A reset opens both rows, so that
  // stale bits are never unknown.
  logic back_open, front_en_l, front_open;

  assign back_open = !clk && (rst || in_ready);
  always_latch if (back_open) back_l = in_data;

  always_latch if (!clk) front_en_l = rst || bytes_q == 2'd0 || freed != 2'd0;
  assign front_open = clk & front_en_l;
  always_latch if (front_open) front_l = back_l;

  always_ff @(posedge clk) {offset_q, bytes_q} <= {offset_d, bytes_d};
endmodule
