// Two rows of latches hold the front byte and the one behind it, and a window moves over them. A
// row opens only for a byte, and the pointers have no clock while idle. The path is long.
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
  logic        one_q, two_q, one_d, two_d, giving, freed;

  assign rows   = {front_l, back_l};
  assign by4    = offset_q[2] ? rows[11:0] : rows[15:4];
  assign by2    = offset_q[1] ? by4[9:0] : by4[11:2];
  assign window = offset_q[0] ? by2[8:0] : by2[9:1];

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
  assign in_ready  = !two_q;
  assign out_valid = !align && (two_q || (one_q && finish <= 5'd8));

  // Subtracting 1 inverts up to the lowest one, and negating inverts above it.
  logic [4:0] lower;
  logic [3:0] half;
  logic       negative;

  assign lower    = {code[3:0] == 4'd0, code[2:0] == 3'd0, code[1:0] == 2'd0, !code[0], 1'b1};
  assign half     = code[4:1] ^ ({|code[3:1], |code[2:1], code[1], 1'b0} & {4{code[0]}});
  assign negative = is_signed && code[0] && !window[8];
  assign value    = {negative, negative || (!is_signed && code[4] && !lower[4]),
                     is_signed ? half : code[3:0] ^ lower[3:0]};

  // `one_q` and `two_q` say that so many rows, at least, are in use.
  assign giving   = out_valid && out_ready;
  assign freed    = giving ? finish[4:3] != 2'd0 : align && offset_q != '0;
  assign offset_d = rst || align ? '0 : giving ? finish[2:0] : offset_q;
  assign one_d    = !rst && (two_q ? !(giving && finish[4]) : in_valid || (one_q && !freed));
  assign two_d    = !rst && !freed && (two_q || (one_q && in_valid));

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic taking, step_clk, back_clk, front_en_l, front_open;

  assign taking   = in_valid && in_ready;
  assign step_clk = clk || !(rst || taking || out_ready || align);

  // The back row is past the end of the queue while it is open.
  assign back_clk = step_clk || !taking;
  always_latch if (!back_clk) back_l = in_data;

  always_latch if (!step_clk) front_en_l = one_q ? freed : in_valid;
  assign front_open = step_clk & front_en_l;
  always_latch if (front_open) front_l = back_l;

  always_ff @(posedge step_clk) {offset_q, one_q, two_q} <= {offset_d, one_d, two_d};
endmodule
