// Bytes stay where they land, in two rows that are clocked only by a byte, and a window moves over
// them. The pointers have no clock while both sides are idle. That costs three clock gates and a
// long path.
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
  logic        slot_q, slot_d, back, taking, giving, step_clk;

  assign by8    = slot_q ? {ring[7:0], ring[15:8]} : ring;
  assign by4    = offset_q[2] ? by8[11:0] : by8[15:4];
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

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic first_clk, second_clk;

  // A reset fills both rows, so that stale bits are never unknown.
  assign step_clk   = clk || !(rst || taking || out_ready || align);
  assign first_clk  = step_clk || !(rst || (taking && !back));
  assign second_clk = step_clk || !(rst || (taking && back));

  always_ff @(posedge first_clk) ring[15:8] <= in_data;
  always_ff @(posedge second_clk) ring[7:0] <= in_data;
  always_ff @(posedge step_clk) {slot_q, offset_q, bytes_q} <= {slot_d, offset_d, bytes_d};
endmodule
