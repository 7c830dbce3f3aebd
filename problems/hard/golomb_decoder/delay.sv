// A mask of valid bits replaces the count, so no adder or comparator is left: each length of
// symbol has a one-hot select and its own value. A copy of the last byte serves `align`. More
// flops.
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
  logic [15:0] bits_q, mask_n_q, held, placed, bits, mask, bits_d, mask_d;
  logic [7:0]  last_q;
  logic [4:0]  prefix, whole;
  logic        taking, zeros, waiting;

  // Stored inverted, which saves gates.
  assign held = ~mask_n_q;

  assign in_ready = !held[7];
  assign taking   = in_valid && in_ready;
  assign mask     = taking ? {8'hff, held[15:8]} : held;
  assign bits     = bits_q & held | placed;

  always @* begin
    placed = {16{!held[15]}} & {in_data, 8'h00};
    for (int n = 1; n <= 8; n++)
      placed |= {16{held[16-n] && !held[15-n]}} & {in_data, 8'h00} >> n;
  end

  for (genvar z = 0; z < 5; z++) begin : lengths
    logic [4:0] code;
    logic [5:0] decoded;

    assign prefix[z] = bits_q[15:15-z] == 1;
    assign whole[z]  = prefix[z] && held[15-2*z];
    assign code      = 5'(1 << z) | 5'(bits_q[15-z:15-2*z]);
    assign decoded   = {6{prefix[z]}}
        & (!is_signed ? 6'(code) - 6'd1 : code[0] ? -6'(code[4:1]) : 6'(code[4:1]));
  end

  assign value = lengths[0].decoded | lengths[1].decoded | lengths[2].decoded | lengths[3].decoded
      | lengths[4].decoded;

  assign error     = bits_q[15:11] == '0;
  assign zeros     = error && held[11];
  assign out_valid = !align && (whole != '0 || zeros);

  // The mask is a run of ones, so a symbol is incomplete if it passes any of these limits.
  assign waiting = !held[15] || !held[13] && !bits_q[15] || !held[11] && bits_q[15:14] == '0
      || !held[9] && bits_q[15:12] == 4'd1 || !held[7] && bits_q[15:11] == 5'd1;

  logic moving, staying;

  assign moving  = out_ready && !align;
  assign staying = align ? held[0] : !out_ready || waiting;

  always @* begin
    bits_d = {16{staying}} & bits
        | {16{align && !held[0]}} & {held[8] ? last_q : in_data, in_data};
    mask_d = {16{staying}} & mask | {16{align}} & {{8{mask[8]}}, {8{mask[0]}}};
    for (int z = 0; z < 5; z++) begin
      bits_d |= {16{moving && (whole[z] || z == 2 && zeros)}} & bits << 2 * z + 1;
      mask_d |= {16{moving && (whole[z] || z == 2 && zeros)}} & mask << 2 * z + 1;
    end
  end

  always_ff @(posedge clk) begin
    bits_q <= bits_d;
    mask_n_q <= ~(rst ? '0 : mask_d);
    if (taking) last_q <= in_data;
  end
endmodule
