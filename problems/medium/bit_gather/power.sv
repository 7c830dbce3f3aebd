// No registers. Each group of bits is packed alone, and a one-hot count shifts the groups above
// over it, so few gates lie in a row and glitch. The mask is held at zero between offers.
module bit_gather (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] word,
  input  logic [15:0] mask,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [15:0] gathered
);
  // The lowest bit of each group. Groups of two or three take the least power.
  localparam logic [15:0] Starts = 16'b0010101001001001;

  logic [15:0] keeps, moved, part;
  logic [8:0]  count;

  assign keeps = mask & {16{in_valid}};

  always @* begin
    gathered = 16'd0;
    count    = 9'd1;
    part     = 16'd0;
    for (int i = 15; i >= 0; i--) begin
      part  = keeps[i] ? {part[14:0], word[i]} : part;
      count = keeps[i] ? count << 1 : count;
      if (Starts[i]) begin
        moved = part;
        for (int n = 0; n <= 8; n++) moved = moved | ((gathered << n) & {16{count[n]}});
        gathered = moved;
        count    = 9'd1;
        part     = 16'd0;
      end
    end
  end

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
