// Looks for a run of every length at every place, which gives the answer as a thermometer code,
// and encodes that. Registers part the steps, at the price of over 100 flops.
module longest_run (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] word,
  output logic        out_valid,
  output logic [4:0]  length
);
  localparam int Group = 2;  // places that share a flop

  logic [16:1] at_least_q;

  for (genvar n = 1; n <= 16; n++) begin : g_length
    logic [15:0]         starts;
    logic [16/Group-1:0] none_q;

    for (genvar i = 0; i < 16; i++) begin : g_place
      if (i + n <= 16) assign starts[i] = &word[i+:n];
      else assign starts[i] = 1'b0;
    end

    always_ff @(posedge clk) begin
      for (int i = 0; i < 16 / Group; i++) none_q[i] <= !(|starts[Group*i+:Group]);
      at_least_q[n] <= !(&none_q);
    end
  end

  // Bit b of the length is set in every other span of 2^b lengths.
  for (genvar b = 0; b < 4; b++) begin : g_bit
    logic [7:0] spans;
    logic [3:0] outside_q;

    always @* begin
      spans = 8'd0;
      for (int i = 0; i < 8 >> b; i++) spans[i] = at_least_q[2*i+1<<b] && !at_least_q[2*i+2<<b];
    end

    always_ff @(posedge clk) outside_q <= ~(spans[3:0] | spans[7:4]);
    assign length[b] = !(&outside_q);
  end

  logic full_q;
  always_ff @(posedge clk) full_q <= at_least_q[16];
  assign length[4] = full_q;

  logic [2:0] valid_q;
  always_ff @(posedge clk) valid_q <= rst ? 3'd0 : {valid_q[1:0], in_valid};
  assign out_valid = valid_q[2];
endmodule
