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
  localparam int Group = 4;

  logic [15:0]      keeps, moved;
  logic [Group:0]   count;
  logic [Group-1:0] part;

  assign keeps = mask & {16{in_valid}};

  always @* begin
    gathered = 16'd0;
    for (int g = 16 - Group; g >= 0; g -= Group) begin
      count = 1;
      part  = '0;
      for (int i = g; i < g + Group; i++) begin
        part  = part | (count[Group-1:0] & {Group{keeps[i] && word[i]}});
        count = keeps[i] ? count << 1 : count;
      end
      moved = 16'(part);
      for (int n = 0; n <= Group; n++) moved = moved | ((gathered << n) & {16{count[n]}});
      gathered = moved;
    end
  end

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
