// No registers: a tree of full adders answers in the cycle of the offer, and its input is held
// still in between. Bits that settle together are added together, which keeps glitches few. The
// path is long.
module popcount (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [31:0] word,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [5:0]  count
);
  for (genvar weight = 0; weight < 5; weight++) begin : g_weight
    localparam int Adders = 16 >> weight;

    logic [Adders-1:0] sums, carries;
    logic [2*Adders-1:0] bits;

    if (weight == 0) assign bits = word & {32{in_valid}};
    else assign bits = g_weight[weight-1].carries;

    // Each adder takes three bits from a queue, and its sum joins the back. A zero at the front
    // makes the first a half adder. The carry is written to share gates with the sum.
    logic [3*Adders:0] queue;
    logic              differ;
    always @* begin
      queue             = '0;
      queue[2*Adders:1] = bits;
      for (int i = 0; i < Adders; i++) begin
        differ     = queue[3*i] ^ queue[3*i+1];
        sums[i]    = differ ^ queue[3*i+2];
        carries[i] = i == 0 ? &queue[2:1]
                            : (queue[3*i] || queue[3*i+1]) && (!differ || queue[3*i+2]);
        queue[2*Adders+1+i] = sums[i];
      end
    end
    assign count[weight] = sums[Adders-1];
  end

  assign count[5] = g_weight[4].carries;

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
