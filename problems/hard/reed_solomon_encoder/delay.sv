// Registers the feedback byte as every sum of the bits of each nibble, so a bit of any product is
// one XOR. Most of the remainder is kept in such sums too, which takes 80 flops in place of 32.
module reed_solomon_encoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [7:0] in_data,
  input  logic       in_last,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [7:0] out_data,
  output logic       out_last
);
  // Bit n of the result sums the bits of the low nibble that n marks, and bit 16 + n of the high.
  function automatic logic [31:0] spread(input logic [7:0] value);
    logic [7:0] terms;
    for (int n = 0; n < 16; n++) begin
      terms        = value & {2{4'(n)}};
      spread[n]    = (terms[0] ^ terms[1]) ^ (terms[2] ^ terms[3]);
      spread[16+n] = (terms[4] ^ terms[5]) ^ (terms[6] ^ terms[7]);
    end
  endfunction

  // The bits of a byte whose sum is that of the `marked` bits of its product with `factor`.
  function automatic [7:0] sources(input [7:0] marked, input [7:0] factor);
    integer i;
    for (i = 0; i < 8; i = i + 1) begin
      sources[i] = ^(marked & factor);
      factor     = {factor[6:0], 1'b0} ^ (factor[7] ? 8'h87 : 8'h00);
    end
  endfunction

  // The remainder is {third_q, second_q, first_q, 8'h00} + feedback_q * {4b, 67, 4b, 01}.
  // The first is a plain byte. The second has only the sums within each pair of bits.
  logic [31:0] feedback_q, third_q, second_q, outer, middle, offered, first_sums, second_sums;
  logic [7:0]  first_q, feedback, top;
  logic [3:0]  place_q;
  logic        sending_q;

  assign offered    = spread(in_data);
  assign first_sums = spread(first_q);

  for (genvar n = 0; n < 32; n++) begin : g_sum
    localparam [7:0] Marked = n % 16 << n / 16 * 4;
    localparam [7:0] Outer = sources(Marked, 8'h4b), Middle = sources(Marked, 8'h67);
    assign outer[n]       = feedback_q[Outer%16] ^ feedback_q[16+Outer/16];
    assign middle[n]      = feedback_q[Middle%16] ^ feedback_q[16+Middle/16];
    assign second_sums[n] = second_q[n&19] ^ second_q[n&28];
  end

  for (genvar i = 0; i < 8; i++) begin : g_bit
    localparam int Alone = i / 4 * 16 + (1 << i % 4);
    assign feedback[i] = feedback_q[Alone];
    assign top[i]      = outer[Alone] ^ third_q[Alone];
  end

  assign in_ready  = !sending_q && out_ready;
  assign out_valid = sending_q || in_valid;
  assign out_data  = sending_q ? top : in_data;
  assign out_last  = place_q[3];

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = rst || (out_ready && out_valid);
  assign step_clk = clk & step_en_l;

  // The sums of no bits are constant.
  localparam logic [31:0] Used = 32'hfffe_fffe;

  always_ff @(posedge step_clk) begin
    feedback_q <= rst || sending_q ? 32'd0 : Used & (outer ^ (third_q ^ offered));
    third_q    <= rst ? 32'd0 : Used & (middle ^ second_sums);
    second_q   <= rst ? 32'd0 : Used & (outer ^ first_sums);
    first_q    <= rst ? 8'd0 : feedback;
    place_q    <= rst ? 4'd0 : {place_q[2:0], !sending_q && in_last};
    sending_q  <= !rst && (sending_q ? !place_q[3] : in_last);
  end
endmodule
