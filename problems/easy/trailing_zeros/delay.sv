// Each bit of the count is a tree of AND-OR gates over groups of the word, as a carry is in a
// lookahead adder: an odd group makes it, and an empty even one passes it. It has many gates.
module trailing_zeros (
  input  logic [31:0] word,
  output logic [5:0]  count
);
  logic [31:0] any, makes, passes;

  always @* begin
    any = word;
    for (int k = 0; k < 5; k++) begin
      for (int i = 0; i < 16 >> k; i++) begin
        makes[i]  = !any[2*i] && any[2*i+1];
        passes[i] = !any[2*i];
      end
      for (int n = 8 >> k; n > 0; n /= 2)
        for (int i = 0; i < n; i++) begin
          makes[i]  = makes[2*i] || passes[2*i] && makes[2*i+1];
          passes[i] = passes[2*i] && passes[2*i+1];
        end
      count[k] = makes[0];
      for (int i = 0; i < 16 >> k; i++) any[i] = any[2*i] || any[2*i+1];
    end
    count[5] = !any[0];
  end
endmodule
